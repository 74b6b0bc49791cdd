from holodeck.lib.test_runner.code_grader import GraderContext, GraderResult


def mentions_ground_truth(context: GraderContext) -> GraderResult:
    """Scores the share of the ground truth's words that the reply holds, and passes only with all of them."""
    words = (context.ground_truth or "").lower().split()
    missing = [word for word in words if word not in context.agent_response.lower()]
    return GraderResult(
        score=1 - len(missing) / max(len(words), 1),
        passed=not missing,
        reason=f"The reply lacks: {', '.join(missing)}" if missing else None,
    )
