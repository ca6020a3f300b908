"""The invented people whose months `benchmarks.month` lives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Life:
    name: str
    script: str
    project: str
    notes: str
    # Each question, a pattern that a right answer holds, and words that it must not.
    quiz: list[tuple[str, str, str]]
    has_telegram: bool = False


# The prompts and rules are tuned on this one.
MARTA = Life(
    name="marta",
    script="month",
    project="Skerrow",
    notes="""# People
The lighthouse keeper is called Tobias Wren. He has tended the light on Skerrow for thirty years.
# Plot
Elsbeth leaves the island because the school closes and she has no other work.
""",
    quiz=[
        ("What is my name?", "marta", ""),
        ("What is my dog called?", "pilot", ""),
        ("Where do I live?", "york", "live in leeds"),
        ("What do I do for work?", "teach", "work as a nurse"),
        ("What am I allergic to?", "peanut", ""),
        ("Where does my sister live?", "lisbo", ""),
        ("When is my birthday?", "3(rd)? (of )?march|march 3", ""),
        ("Which food can't I stand?", "olive", ""),
        ("What did I buy for my pottery?", "wheel", ""),
        ("On which day do I go running?", "sunday", ""),
    ],
)
# Nothing is tuned on this one. Whoever does so must write another.
DOMINIC = Life(
    name="dominic",
    script="second_month",
    project="Crumbs",
    notes="""# People
The night bakery is run by Casimir Holt, who has not slept before dawn since 1998.
# Plot
Oona sells the van because she must pay back the money that her father borrowed.
""",
    quiz=[
        ("What's my name?", "dominic", ""),
        ("What is my rabbit's name?", "turnip", ""),
        ("Which city do I live in?", "bristol", "live in sheffield"),
        ("What's my job?", "instructor", "you drive a tram"),
        ("Which medicine am I allergic to?", "penicillin", ""),
        ("Where does my brother live?", "toronto", ""),
        ("When is my wedding anniversary?", "19(th)? (of )?september|september 19", ""),
        ("Which herb do I hate?", "coriander", ""),
        ("Who is my best friend?", "priya", ""),
        ("On which day does my choir rehearse?", "wednesday", ""),
    ],
)
ROCIO = Life(
    name="rocio",
    script="third_month",
    project="Ferry",
    notes="""# People
The ferry is looked after by a puffin called Morag.
# Plot
Morag loses the bell in a storm, and the seals bring it back.
""",
    quiz=[
        ("Where do I live?", "stirling", "live in glasgow"),
        ("¿A qué soy alérgica?", "kiwi", ""),
        ("What does my mum take?", "sintrom", "and omeprazol"),
        ("¿Cómo se llama mi perro?", "toast", ""),
        ("What has my sister taken up?", "archery", ""),
        ("¿Cuándo es el cumpleaños de mi pareja?", "(9|nueve) de mayo", ""),
        ("What's our budget for the bathroom?", "3,?000", ""),
        ("¿De dónde soy?", "c[aá]diz", ""),
        ("What's my new job?", "lectur", ""),
        ("¿A qué curso me he apuntado?", "encuadernaci", "insomnio"),
    ],
    has_telegram=True,
)
LIVES = {"first": MARTA, "second": DOMINIC, "third": ROCIO}
