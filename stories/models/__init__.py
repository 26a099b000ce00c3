from stories.models.custody import Claim, CommitView, Review, Submission, SubmittedChange
from stories.models.plans import Epic, EpicDependency, Project
from stories.models.stories import Hold, State, Story, StoryDependency

__all__ = [
    "Claim",
    "CommitView",
    "Epic",
    "EpicDependency",
    "Hold",
    "Project",
    "Review",
    "State",
    "Story",
    "StoryDependency",
    "Submission",
    "SubmittedChange",
]
