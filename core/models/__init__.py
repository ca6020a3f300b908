from core.models.accounts import ApiToken, Owned, Profile, Reason, SignInLink, TrustLevel, User
from core.models.conversations import Conversation, Message, Recollection
from core.models.forgetting import ForgetChoice
from core.models.projects import Project
from core.models.records import Attempt, AuditEvent, ModelCall
from core.models.search import Entry, IndexState, Kind, Passage, Searchable
from core.models.sources import Derived, Source
from core.models.summaries import Summary
from core.models.tools import ToolCall
from core.models.work import Agent, AgentOutcome, AgentRun, Job

__all__ = [
    "Agent",
    "AgentOutcome",
    "AgentRun",
    "ApiToken",
    "Attempt",
    "AuditEvent",
    "Conversation",
    "Derived",
    "Entry",
    "ForgetChoice",
    "IndexState",
    "Job",
    "Kind",
    "Message",
    "ModelCall",
    "Owned",
    "Passage",
    "Profile",
    "Project",
    "Reason",
    "Recollection",
    "Searchable",
    "SignInLink",
    "Source",
    "Summary",
    "ToolCall",
    "TrustLevel",
    "User",
]
