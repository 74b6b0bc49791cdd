def slugify(title: str, max_length: int = 60) -> str:
    """Turn a title into the last part of a URL.

    Letters are lower-cased and lose their accents. Each run of other characters, apart
    from digits, becomes one hyphen, and the slug neither starts nor ends with a hyphen.
    It is cut to at most max_length characters.

    >>> slugify("Hello, World!")
    'hello-world'
    >>> slugify("  Crème brûlée for 2  ")
    'creme-brulee-for-2'
    >>> slugify("one two three", max_length=8)
    'one-two'
    >>> slugify("?!")
    ''
    >>> slugify("anything", max_length=0)
    Traceback (most recent call last):
    ValueError: max_length must be positive
    """
