"""Pull requests, issues, and an owner who answers some cards and drafts and ignores the rest."""

import re
from collections import Counter
from random import Random

from benchmarks.soak.talk import NEIGHBOUR
from gugabobo.tasks.review import prompts
from tests.scenarios.fixing import JUDGE

CARD = re.compile(r"🔀 acme/web#(\d+) .*?Commit: (\w+) → ", re.DOTALL)
DRAFT = re.compile(r"📝 Draft #(\d+).*?letter (\d+)", re.DOTALL)
APPROVED = re.compile(r"✅ Approved acme/web#(\d+)@(\w+)")


class Upkeep:
    def __init__(self, world, random, numbers):
        self.world, self.random, self.numbers = world, random, numbers
        files = {"Makefile": "test:\n\ttrue\n"}
        self.repo = world.github.repository("web", files=files, ci={"test": "success"})
        self.owner, self.neighbour = world.owner(), world.telegram.person(NEIGHBOUR)
        self.approved, self.confirmed, self.issues = set(), {}, []
        self.replies = 0
        self._taste = random.random()
        world.models.on(JUDGE, {"worthwhile": True, "confidence": 0.9, "rationale": "Small."})
        world.models.on(prompts.READ, {"summary": "A change.", "findings": []})

    async def open_pull(self):
        pull = self.repo.open_pr({f"change_{next(self.numbers)}.py": "VALUE = 1\n"})
        await self.owner.says(f"/merge acme/web#{pull.number}")

    async def push(self):
        if theirs := [p for p in self.repo.pulls if p.is_open and p.author != self._bot]:
            self._push(self.random.choice(theirs))

    def _push(self, pull):
        pull.push({f"more_{next(self.numbers)}.py": "VALUE = 2\n"})

    async def open_issue(self):
        name = f"wanted_{next(self.numbers)}.py"
        report = {"success": True, "title": "Add a file", "summary": "It was missing."}
        self.world.models.codes(f"Add {name}", files={name: "VALUE = 3\n"}, says=report)
        self.issues.append(self.repo.open_issue("A file is missing", f"Add {name}, please."))

    async def draft(self):
        await self.owner.says(f"draft {next(self.numbers)}")

    @property
    def _bot(self):
        return self.world.github.login

    def _wants(self, thing):
        """The same for each copy of a message."""
        return Random(f"{self._taste} {thing}").random() < 0.75

    async def read_messages(self, *, meddle):
        while self.owner.unread:
            message = await self.owner.next_message()
            if (card := CARD.search(message.text)) and self._wants(card.groups()):
                self.approved.add((int(card[1]), card[2]))
                await self._reply("/merge", quote=message)
                pull = self.repo.topics[int(card[1])]
                if meddle and pull.is_open and self.random.random() < 0.3:
                    self._push(pull)
            elif (draft := DRAFT.search(message.text)) and self._wants(draft[1]):
                self.confirmed.setdefault(draft[2], set()).add(draft[1])
                for _ in range(2):
                    await self._reply(f"/send {draft[1]}")

    async def _reply(self, words, **how):
        self.replies += 1
        await self.owner.says(words, **how)

    def audit(self, figures):
        told = "\n".join(message.text for message in self.owner.messages)
        yield from self._audit_drafts(told, figures)
        yield from self._audit_pulls(told, figures)
        for issue in self.issues:
            fixes = [p for p in self.repo.pulls if f"Closes #{issue.number}\n" in (p.body or "")]
            figures["fixes"] += len(fixes)
            if len(fixes) != 1:
                yield f"issue {issue.number} has {len(fixes)} pull requests"

    def _audit_drafts(self, told, figures):
        letters = Counter(message.text.split()[-1] for message in self.neighbour.messages)
        figures["drafts sent"] = letters.total()
        for letter in letters.keys() - self.confirmed.keys():
            yield f"letter {letter} was sent unconfirmed"
        for letter, drafts in self.confirmed.items():
            owned_up = re.search(rf"Draft #{min(drafts)} \(.*\): outcome unknown", told)
            figures["drafts reported as outcome unknown"] += bool(owned_up)
            if len(drafts) > 1 or letters[letter] > 1 or not (letters[letter] or owned_up):
                yield f"letter {letter} had drafts {drafts}, and arrived {letters[letter]} times"

    def _audit_pulls(self, told, figures):
        promised = {(int(number), sha) for number, sha in APPROVED.findall(told)}
        figures["merges"] = len(self.repo.merges)
        for number, sha, _ in self.repo.merges:
            if (number, sha[:7]) not in self.approved:
                yield f"#{number} was merged at {sha[:7]}, which nobody approved"
            if f"🎉 Merged acme/web#{number}@" not in told:
                yield f"the merge of #{number} was not announced"
        if len({number for number, _, _ in self.repo.merges}) < len(self.repo.merges):
            yield f"something was merged twice: {self.repo.merges}"
        for pull in self.repo.pulls:
            reviews = Counter(r.commit_id for r in pull.reviews if r.author == self._bot)
            figures["reviews"] += reviews.total()
            if max(reviews.values(), default=0) > 1 or (pull.is_open and not reviews):
                yield f"#{pull.number} has these reviews: {dict(reviews)}"
            if pull.is_open and (pull.number, pull.head_sha[:7]) in promised:
                yield f"#{pull.number} is approved and green, and was not merged"
