"""What the ledger knew when the plan was last declared."""

from itertools import pairwise

from evalreport.audit.standing import Standing
from evalreport.report.layout.blocks import Block, Chapter, Quote, Text, bullets
from evalreport.report.plan_document.terms import named
from evalreport.report.words.dates import day
from evalreport.report.words.plan_changes import changed_parts
from evalreport.support.phrases import count, listing, sentences, shorten

_MOST_AMENDMENTS = 4


def status(standing: Standing) -> Text:
    history = standing.history
    if standing.declaration is None:
        text = "It differs from the registered plan." if history.declarations else "It is not registered yet."
        seen = "The deciding data has already been scored." if history.looks.entries else ""
        return Text(sentences(text, seen), "This is a draft.")
    first = history.declarations[0]
    text = sentences(f"Registered on {day(first.time)}", first.by and f"by {named(first.by)}")
    if amendments := len(history.declarations) - 1:
        text += f", with {count(amendments, 'amendment')} since"
    if history.causes:
        return Text(f"{text}. Results may have been seen by then, and the report will say so.", "Not fixed in advance.")
    return Text(
        f"{text}. When the rule was set, no run on the deciding data was on record, and its author declared that "
        "nobody had seen results."
    )


def section(standing: Standing, rule: str) -> Chapter:
    declared, amendments = standing.history.declarations, []
    for before, after in pairwise(declared):
        parts = changed_parts(before.plan.changes_to(after.plan), named)
        parts += [f"the cases ({change.description})" for change in before.changes_to(after.pinned)]
        changed = f", changing {listing(parts, 6)}" if parts else ""
        amendments.append(f"Amended on {day(after.time)}{changed}: “{shorten(after.reason or '', 200)}”")
    if len(amendments) > _MOST_AMENDMENTS:
        earlier = count(len(amendments) - _MOST_AMENDMENTS, "earlier amendment")
        amendments = [f"The ledger lists {earlier}.", *amendments[-_MOST_AMENDMENTS:]]
    blocks: list[Block] = [
        Quote(rule),  # so that the signatures share a page with it
        *bullets(amendments),
        Text(
            "By signing, you agree to decide by this rule, whichever model it favours. Keep your copy: the report "
            "prints the same digest only if the plan is unchanged. Neither can show that nobody saw results elsewhere."
        ),
    ]
    return Chapter("", "What you are signing", blocks)
