from core.forgetting.holders import Holder, register
from reminders.models import Reminder

register(Holder("reminder", Reminder, ("text",)))
