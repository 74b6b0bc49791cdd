import ast

from holodeck.lib.test_runner.code_grader import GraderContext, GraderResult


def is_test_file(context: GraderContext) -> GraderResult:
    """Passes Python that parses and checks something."""
    try:
        tree = ast.parse(context.agent_response)
    except SyntaxError as error:
        return GraderResult(0, reason=f"Line {error.lineno}: {error.msg}")
    checks = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Assert) or (isinstance(node, ast.Attribute) and node.attr == "raises")
    ]
    return GraderResult(bool(checks), reason=f"Checks found: {len(checks)}")


def holds_ground_truth(context: GraderContext) -> GraderResult:
    """Scores the share of the ground truth's lines that the file holds, and passes only with all of them."""
    wanted = context.ground_truth.splitlines()
    missing = [line for line in wanted if line not in context.agent_response]
    return GraderResult(1 - len(missing) / len(wanted), not missing, f"Missing: {missing}" if missing else None)
