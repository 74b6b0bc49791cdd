// One `direct` request, and a reply to it of the size that a model writes: twelve tests.

export const directRequest = {
  track: "tdd",
  strategy: "direct",
  spec: `def clamp(value: int, low: int, high: int) -> int:
    """Return value, moved to the nearest end of the range from low to high if it lies outside.

    Raises ValueError when low is above high.

    >>> clamp(5, 0, 10)
    5
    >>> clamp(-1, 0, 10)
    0
    """
`
}

const cases = Array.from({ length: 11 }, (_, index) => index * 3 - 10).map(
  (value, index) =>
    `def test_clamp_case_${index}():\n    assert clamp(${value}, 0, 10) == ${Math.min(10, Math.max(0, value))}\n`
)
const raising = "def test_clamp_empty_range():\n    with pytest.raises(ValueError):\n        clamp(1, 2, 0)\n"

export const directReply = `\`\`\`python\nimport pytest\nfrom solution import clamp\n\n\n${[...cases, raising].join("\n\n")}\`\`\`\n`
