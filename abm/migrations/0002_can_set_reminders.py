from django.db import migrations

REWORDED = {
    "I can't browse the web, make calls, send messages or set reminders.": (
        "I can't browse the web, make calls or send messages to other people."
    ),
    "I can remember what you tell me and read your project files.": (
        "I can remember what you tell me, read your project files and set reminders."
    ),
    "I can read your project files.": "I can read your project files and set reminders.",
}


def reword(apps, schema_editor):
    """Only Kith's own words. A claim that the person edited has others, and stays."""
    claims, canons = apps.get_model("abm", "ABMItem").objects, apps.get_model("abm", "Canon").objects
    versions = dict(apps.get_model("abm", "Persona").objects.values_list("user", "canon_version"))
    for claim in claims.filter(status="active", text__in=REWORDED).exclude(aspect=""):
        for canon in canons.filter(user=claim.user_id, version=versions.get(claim.user_id)):
            canon.text = canon.text.replace(claim.text, REWORDED[claim.text])
            canon.save(update_fields=["text"])
        for rival in claims.filter(user=claim.user_id, reason__contains=claim.text):
            rival.reason = rival.reason.replace(claim.text, REWORDED[claim.text])
            rival.save(update_fields=["reason"])
        claim.text = REWORDED[claim.text]
        claim.save(update_fields=["text"])


class Migration(migrations.Migration):
    dependencies = [("abm", "0001_initial")]
    operations = [migrations.RunPython(reword, migrations.RunPython.noop)]
