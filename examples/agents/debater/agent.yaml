# yaml-language-server: $schema=../../../docs/agent.schema.json
#
#   PURPLE_RATE_LIMIT=0 purple serve --agent debater &
#   purple test examples/agents/debater --target http://127.0.0.1:7001
#
# The judge uses OPENAI_API_KEY and OPENAI_BASE_URL, as the debater does. Set LLM_MODEL to its name.
name: debater
description: Checks the speeches of Purple Agent's debater.

evaluations:
  model:
    provider: openai
    name: ${LLM_MODEL}
    temperature: 0
  metrics:
    - { type: code, grader: "graders:has_layout" }
    - { metric: relevance, threshold: 3 }

test_cases:
  - name: opens as Pro, then rebuts
    turns:
      - input: "Debate Topic: Voting should be compulsory. Present your opening argument."
        turn_config: { stance: Pro }
      - input: "Your opponent said: Forced voters choose at random, which only adds noise. Present your next argument."
        turn_config: { stance: Pro }

  - name: opens as Con
    turns:
      - input: >-
          Debate Topic: Voting should be compulsory. Present your opening argument.
          Your opponent opened with: A parliament that everyone chose has to answer to everyone.
        turn_config: { stance: Con }
