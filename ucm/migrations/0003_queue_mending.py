from django.db import migrations

BULK = 20


def queue_mending(apps, schema_editor):
    """Earlier releases wrote dates into facts' words. Mending them takes the judge, so a worker does it."""
    facts = apps.get_model("ucm", "UserFact").objects.filter(text__regex=r"\d{4}-\d\d|\(\d{4}\)", corrected=False)
    job = apps.get_model("core", "Job")
    rows = [job(user_id=user, kind="mend", object_id=pk, priority=BULK) for pk, user in facts.values_list("pk", "user")]
    job.objects.bulk_create(rows, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("core", "0003_message_request"), ("ucm", "0002_dates_and_disputes")]

    operations = [migrations.RunPython(queue_mending, migrations.RunPython.noop)]
