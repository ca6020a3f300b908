from django.db import migrations

LAST_OF_ALL, BATCH = 30, 2000


def queue_reading(apps, schema_editor):
    """Reading what is stored for people takes the judge, so a worker does it: oldest first, and facts last."""
    job = apps.get_model("core", "Job")
    messages = apps.get_model("core", "Message").objects.filter(
        role="user", learn=True, withheld=False, conversation__off_record=False
    )
    facts = apps.get_model("ucm", "UserFact").objects.all()
    for kind, rows in (("people-in-message", messages.order_by("at")), ("people-in-fact", facts.order_by("said_at"))):
        jobs = [
            job(user_id=user, kind=kind, object_id=pk, priority=LAST_OF_ALL)
            for pk, user in rows.values_list("pk", "user")
        ]
        job.objects.bulk_create(jobs, batch_size=BATCH, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("ucm", "0004_people")]

    operations = [migrations.RunPython(queue_reading, migrations.RunPython.noop)]
