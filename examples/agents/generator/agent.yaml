# yaml-language-server: $schema=../../../docs/agent.schema.json
#
#   PURPLE_STRATEGY=offline PURPLE_RATE_LIMIT=0 purple serve &
#   purple test examples/agents/generator --target http://127.0.0.1:9010
#
# It needs no key. The graders need Python, and only parse what the generator sends.
name: test-generator
description: Checks the files that Purple Agent's generator writes.

evaluations:
  metrics:
    - { type: code, grader: "graders:is_test_file" }
    - { type: code, grader: "graders:holds_ground_truth" }

test_cases:
  - name: doctest examples
    input: |
      tdd:def clamp(value: int, low: int, high: int) -> int:
          """Keep a value within its bounds.

          >>> clamp(15, 0, 10)
          10
          >>> clamp(-3, 0, 10)
          0
          """
    ground_truth: |
      clamp(15, 0, 10) == 10
      clamp(-3, 0, 10) == 0

  - name: an expected exception
    input: |
      tdd:def mean(values: list[float]) -> float:
          """
          >>> mean([])
          Traceback (most recent call last):
          ValueError: no values
          """
    ground_truth: pytest.raises(ValueError

  - name: a named module
    input: |
      {"track": "tdd", "module": "shop.prices", "spec": "def double(n):\n    '''\n    >>> double(2)\n    4\n    '''"}
    ground_truth: from shop.prices import double

  - name: a Gherkin feature
    input: |
      bdd:Feature: Doubling
        Scenario: A small number
          Given the function double
          When called with 2
          Then the result should be 4
    ground_truth: |
      pytest_bdd
      @given
      @when
      @then
