"""One turn. The page, the API and the commands all call `accept`, and then `answer`."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings
from django.template.defaultfilters import pluralize
from django.utils import timezone

from abm import echo, style
from abm import guard as guards
from chat import close_calls, drafting, forgetting, overviews, prompt, queue, recall, reminding, replies, wording
from chat.clients import ClientRequest
from chat.tools import Toolbox
from core.access import consent, throttle
from core.errors import InvalidError, NotFoundError
from core.forgetting import still_stand
from core.inference import llm, prompts
from core.memory_lock import changes_memory, keeping_slow_answers
from core.models import Job, Kind, Message, Passage, Profile, Project, User
from core.search.indexing import index, think_ahead_about
from core.talk import conversations
from core.talk.languages import language_at
from curiosity import questions
from curiosity.models import Note
from engines import reader
from engines.llm.errors import CancelledError, ModelError, TooLongError
from engines.llm.request import Request, turn
from engines.text.terms import overlap
from ucm import curation, disputes, requests
from ucm.people import following

# Learning waits for the reply, but no longer than this should the reply never come.
LEARN_ANYWAY = timedelta(minutes=15)
# What Continue sends. It has no words, so it does not change the conversation's language.
GO_ON = "…"


@dataclass(frozen=True)
class Utterance:
    text: str
    session_id: str | None = None
    project: Project | None = None
    reply_to: Message | None = None
    request_id: str | None = None
    off_record: bool = False
    # The page selected `reply_to` by itself, so it counts only if the text seems to answer it.
    is_reply_guessed: bool = False
    learn: bool = True


def accept(user: User, said: Utterance) -> Message:
    """Store what the person said, and return the reply that is to be written. A repeat gets the first one's."""
    said = replace(
        said, text=conversations.checked_text(said.text), request_id=conversations.checked_id(said.request_id)
    )
    question = getattr(said.reply_to, "question", None) if said.is_reply_guessed else None
    if question and not questions.seems_to_answer(said.text, question):
        said = replace(said, reply_to=None)
    with keeping_slow_answers():
        think_ahead_about([said.text])
        return _store(user, said, close_calls.settled_request(user, said.text))


def read_ahead(user: User, text: str) -> None:
    """Spares a change that calls `accept` from starting again."""
    text = conversations.checked_text(text)
    think_ahead_about([text])
    close_calls.settled_request(user, text)


@changes_memory
def _store(user: User, said: Utterance, request: str) -> Message:
    if said.request_id and (first := Message.objects.filter(user=user, request_id=said.request_id).first()):
        return replies.reply_for(first)
    if said.project and not still_stand([said.project]):
        raise NotFoundError("That project has just been deleted, so choose another.")
    if said.reply_to and not Message.objects.filter(pk=said.reply_to.pk).exists():
        raise NotFoundError("The message that you are replying to has just been deleted.")
    turn_limit().spend(user.pk)
    queue.require_room(user)
    session_id = said.session_id or (said.reply_to.conversation.session_id if said.reply_to else None)
    conversation = conversations.open_conversation(user, session_id, said.project, off_record=said.off_record)
    if said.reply_to and said.reply_to.conversation.off_record and said.reply_to.conversation != conversation:
        raise InvalidError("That message is off the record, so reply to it in its own conversation.")
    previous = conversation.messages.select_related("user").last()
    if previous and previous.role == Message.Role.ASSISTANT and previous.learn:
        echo.react(previous, echo.CARRIED_ON)
    message = Message(
        user=user,
        conversation=conversation,
        project=said.project,
        role=Message.Role.USER,
        text=said.text,
        reply_to=said.reply_to,
        request_id=said.request_id or "",
        request=request,
        learn=said.learn,
        withheld=request == reader.Request.FORGET,  # It names the very thing that is to be forgotten.
    )
    message.save()
    conversations.touch(conversation, "" if message.withheld else message.text, message.at)
    Profile.objects.filter(user=user).update(last_active_at=message.at)
    index(user, [message])
    questions.count_answer(message)
    conversations.queue_learning(user, [message], Job.Priority.JUST_SAID, message.at + LEARN_ANYWAY)
    return replies.another_reply(message)


def answer(reply: Message, client: ClientRequest | None = None) -> Generator[str]:
    """Write a reply, and yield each sentence once it is final. If it is written already, yield that."""
    with replies.writing(reply) as writer:
        if writer is None or (message := reply.reply_to) is None:
            yield reply.text
            return
        client = client or ClientRequest()
        was_withheld, writer.has_left = message.withheld, client.has_left
        with queue.seat(writer):
            # Much may have changed while it waited, the person's consent included.
            message.refresh_from_db(from_queryset=Message.objects.select_related("user__profile", "conversation"))
            message.conversation.user = message.user
            if message.withheld and not was_withheld:
                raise CancelledError
            toolbox = Toolbox(message, reply)
            toolbox.take_over()
            offer = forgetting.open_offer_before(message)
            if own_words := _written_by_kith(message, writer, toolbox, offer):
                yield own_words
            else:
                yield from _written_by_model(message, writer, toolbox, client, offer)


@keeping_slow_answers()
def _written_by_kith(message: Message, writer: replies.Writer, toolbox: Toolbox, offer: Message | None) -> str:
    """Kith itself answers a request to forget or to remind."""
    if statement := forgetting.respond(message, writer.reply, offer):
        return writer.add(statement) + forgetting.listing(writer.reply)
    if statement := reminding.respond(toolbox):
        return writer.state(statement)
    return ""


def _written_by_model(
    message: Message, writer: replies.Writer, toolbox: Toolbox, client: ClientRequest, offer: Message | None
) -> Iterator[str]:
    user, reply = message.user, writer.reply
    with keeping_slow_answers():
        request, recalled = _prepare(message, [*_act_on(message, offer), *client.notes()], toolbox, client)
        guard = guards.Guard([]) if client.is_play else guards.guard_for(user, message.text)
    writer.remember(recalled)
    if client.instructions:  # What it says of itself may then be the client's doing.
        writer.teach_nothing()
    writer.guard = guard
    guard.language = lambda sentence: language_at(message)
    guard.may_promise = lambda promise: bool(client.tool_turns) or reminding.is_promise_kept(toolbox, promise)
    with llm.speaking():
        model = llm.foreground(user, "chat", writer.is_stopped)
        model.also_record = client.count

        def write(draft_request: Request) -> Generator[str]:
            toolbox.begin_draft()
            return drafting.sentences(model, reply, message, client.applied_to(draft_request), client.tool_calls)

        try:
            for sentence in echo.without_offered_phrase(_sentences(write, request, guard, reply), message):
                yield writer.add(sentence)
        finally:  # A stopped reply drew on them too.
            writer.remember(toolbox.recalled)
    if client.tool_calls:  # It comes back with their results, and the reply is then written again.
        return
    if statement := toolbox.statement() or reminding.question_if_unset(toolbox):
        yield writer.state(statement)
    if not reply.text.strip():
        raise ModelError("The model answered with no text, so try again.")
    if citation := _citation(reply, recalled):
        yield writer.add(citation)


def _act_on(message: Message, offer: Message | None) -> list[str]:
    """Carry out what the message asks of Kith itself, and return what the model should be told besides memories."""
    curation.expire_lapsed(message.user)  # Or their messages would pass as true until the agent next runs.
    style.follow_request(message)
    notes = [requests.carry_out(message), disputes.note_for(message)]
    if message.text == GO_ON and (before := message.prompted_by()) and before.is_cut:
        notes.append(
            f'Your reply was cut off after "{before.text.strip()[-80:]}". Write only the rest, in the same language.'
        )
    if message.role == Message.Role.SYSTEM:
        if not llm.profile().needs_help:  # Told this, a small model answers the question that it was to ask.
            notes.append("They asked you earlier to do this at this hour. Do it now, speaking to them.")
    elif llm.profile().offers_tools and reminding.is_on_subject(message):
        notes.append(f"For them it is now {timezone.localtime(timezone=message.user.profile.zone):%H:%M}.")
    if offer:
        notes.append(forgetting.NOT_YET)
    if message.reply_to and (note := Note.objects.filter(question__message=message.reply_to).exclude(gist="").first()):
        notes.append(f'From your research notes on that question: "{note.gist}"')
    if phrase := echo.inspiration(message.user, message.text):
        notes.append(f'They once liked the tone of "{phrase}". Take its spirit, in other words.')
    return notes


def _prepare(
    message: Message, notes: list[str], toolbox: Toolbox, client: ClientRequest
) -> tuple[Request, list[Passage]]:
    """The request, and what was recalled into it."""
    user, profile = message.user, llm.profile()
    request = Request([turn("user", message.text)], profile.reply_tokens, profile.temperature)
    if not consent.may_share(user.profile):
        return replace(request, messages=[*client.opening([]), *request.messages]), []
    known = prompt.background(user, message.conversation, before=message)
    examples = []
    if message.role == Message.Role.SYSTEM and profile.needs_help:
        # Seeing the reminder being set, it would discuss that. Without examples, it answers what it was to ask.
        known, examples = replace(known, past=[]), prompts.dialogue("chat", "carrying_out")
    # A reply that is being regenerated is still there, and must not be its own source.
    earlier = set(replies.replies_to(message).values_list("pk", flat=True))
    recalled = []
    for passage in recall.recall(message, known):
        is_earlier_reply = passage.kind == Kind.MESSAGE and passage.object_id in earlier
        if not is_earlier_reply:
            recalled.append(passage)
    notes = [*notes, following.who_is_who(message, recalled), overviews.note_for(message)]
    history = [replayed.message for replayed in known.past]
    last = wording.said(profile, message, recalled, notes, history)
    tools = toolbox.offered() if profile.offers_tools else []
    return replace(request, messages=known.followed_by([*examples, *last], client), tools=tools), recalled


def _sentences(write: drafting.Write, request: Request, guard: guards.Guard, reply: Message) -> Iterator[str]:
    try:
        yield from drafting.guarded(write, request, guard)
    except TooLongError:
        if reply.text or len(request.messages) <= 2:
            raise
        bare = replace(request, messages=[request.messages[0], request.messages[-1]])
        yield from drafting.guarded(write, bare, guard)


def _citation(reply: Message, recalled: Sequence[Passage]) -> str:
    """Kith names the sources itself, since a model may forget to, or make one up."""
    titles: list[str] = []
    for passage in recalled:
        is_drawn_on = passage.kind == Kind.DOCUMENT and overlap(reply.text, passage.text) >= 0.25
        if is_drawn_on and passage.title not in titles:
            titles.append(passage.title)
    reply.used_documents = bool(titles)
    return f"\n\nSource{pluralize(len(titles))}: {'; '.join(titles)}" if titles else ""


def turn_limit() -> throttle.Limit:
    count = settings.KITH_TURNS_PER_MINUTE
    return throttle.Limit(
        "turn", count, timedelta(minutes=1), f"That is over {count} messages in a minute, so wait a little."
    )
