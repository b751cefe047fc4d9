"""A campaign's server under a simulated crowd on loopback: its latency, and being killed.

Exits with status 1 if any work was lost, doubled or over-assigned.
"""

import argparse
import asyncio
import gc
import json
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory

from campaign_crowd import CLAIM_SECONDS, SAVES_PER_TASK, Connection, Ledger, Worker, gold_topics
from measures import print_header, print_row

from spacy_crowdcoref import read, write

ANNOTATORS, BUDGET, GOLD_TOPICS = 3, 100, 5
SETTINGS = f"""
onboarding.lessons = []
assignment = {{annotators = {ANNOTATORS}, claim_minutes = {CLAIM_SECONDS / 60}}}
consensus = {{every_seconds = 3600, budget = {BUDGET}, unsure_share = 0.03}}
"""
# Counted from the claims themselves, and not from the server's own tallies.
OVER_ASSIGNED = f"""
    SELECT topic FROM claims JOIN topics ON topics.id = topic
    WHERE role = 'task' AND state IN ('open', 'submitted') GROUP BY topic
    HAVING sum(kind = 'annotation') > {ANNOTATORS} + count(place)
        OR sum(is_review AND state = 'open') > 1
    UNION SELECT topic FROM claims, json_each(asked) WHERE state IN ('open', 'submitted')
    GROUP BY topic, json_each.value HAVING count(*) > 1
"""
STORED = """
    SELECT key, workers.name, topics.name, labels, kind, state, counts FROM answers
    JOIN claims ON claims.id = claim JOIN workers ON workers.id = worker
    JOIN topics ON topics.id = topic
"""
PROGRAM = [sys.executable, "-m", "spacy_crowdcoref", "campaign"]


def command(*arguments: object) -> str:
    done = subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


class Trial:
    def __init__(self, scratch: Path, workers: int, seconds: float) -> None:
        self.folder, self.port, self.ledger = scratch / "campaign", 0, Ledger()
        self.over_assigned: set[int] = set()
        # When the organiser's page was polled, and whether an aggregation was running then.
        self.polls: list[tuple[float, bool]] = []
        self.aggregations: set[float] = set()
        self.wants_aggregation = False
        # Enough that nobody runs out of work.
        count = round(workers * (seconds / SAVES_PER_TASK + 2) / ANNOTATORS)
        tasks, hidden = gold_topics(count, "task"), gold_topics(GOLD_TOPICS, "gold")
        self.gold = {topic.id: topic for topic in tasks + hidden}
        write(tasks, scratch / "tasks.jsonl")
        write(hidden, scratch / "gold.jsonl")
        # Unsplit, since a simulated worker knows its task by the first token.
        flags = ("--gold", scratch / "gold.jsonl", "--mentions", 0)
        command("create", self.folder, scratch / "tasks.jsonl", *flags)
        (self.folder / "campaign.toml").write_text(SETTINGS)
        names, reviewers = [f"simulated-{n}" for n in range(workers)], max(workers // 20, 1)
        links = command("invite", self.folder, *names[reviewers:])
        links += command("invite", self.folder, *names[:reviewers], "--reviewer")
        self.tokens = {line.split()[0]: line.partition("#")[2] for line in links.splitlines()}

    async def start_server(self) -> None:
        self.server = await asyncio.create_subprocess_exec(
            *(*PROGRAM, "serve", str(self.folder), "--port", str(self.port)), stdout=subprocess.PIPE
        )
        await self.server.stdout.readline()
        address, _, self.organiser = (await self.server.stdout.readline()).decode().partition("#")
        self.port = int(address.rpartition(":")[2].partition("/")[0])
        with closing(self._organiser_line()) as line:
            await line.call("overview", "GET", "organiser/overview")

    def _organiser_line(self) -> Connection:
        return Connection(self.port, self.organiser.strip(), Ledger())

    async def run(self, script) -> None:
        """Keep the crowd at work for as long as `script` runs."""
        await self.start_server()
        stop = asyncio.Event()
        try:
            async with asyncio.TaskGroup() as group:
                for name, token in self.tokens.items():
                    line = Connection(self.port, token, self.ledger)
                    group.create_task(Worker(name, line, self.gold, self.ledger).work(stop))
                group.create_task(self._watch(stop))
                await script()
                stop.set()
        finally:
            self.server.terminate()
            await self.server.wait()

    async def _watch(self, stop: asyncio.Event) -> None:
        """The organiser keeps their page open, and the claims are audited as they are made."""
        with closing(self._organiser_line()) as line:
            while not stop.is_set():
                if self.wants_aggregation:
                    await line.call("aggregate", "POST", "organiser/aggregate")
                await asyncio.sleep(1)
                overview = await line.call("overview", "GET", "organiser/overview")
                if overview["aggregation"]["error"]:
                    raise RuntimeError(overview["aggregation"]["error"])
                self.polls.append((time.perf_counter(), overview["aggregation"]["running"]))
                self.aggregations |= {overview["progress"]["aggregated_at"]} - {None}
                self.over_assigned.update(await asyncio.to_thread(self.query, OVER_ASSIGNED))

    def query(self, sql: str) -> list[tuple]:
        with closing(sqlite3.connect(self.folder / "campaign.db")) as db:
            return db.execute(sql).fetchall()

    def audit(self) -> bool:
        # First, since any command lets idle claims expire, and late work may then take their place.
        output = self.folder / "annotations.jsonl"
        command("export", self.folder, "--annotations", "--output", output)
        rows, acknowledged = self.query(STORED), self.ledger.acknowledged
        stored = {key: (name, topic, json.loads(labels)) for key, name, topic, labels, *_ in rows}
        exported = sum(len(topic.annotations) for topic in read(output))
        # A reviewer's settlements of one topic are exported as one annotation.
        votes = len(
            {
                (name, topic)
                for _, name, topic, _, kind, state, counts in rows
                if kind != "gold" and (state == "submitted" or counts)
            }
        )
        ((extra,),) = self.query(
            "SELECT count(place) FROM claims WHERE state IN ('open', 'submitted')"
        )
        pieces_of_work = {
            (name, topic, labels if kind == "settlement" else None)
            for key, name, topic, labels, kind, *_ in rows
            if key in acknowledged
        }
        faults = {
            "Lost": sum(stored.get(key) != work for key, work in acknowledged.items())
            + max(votes - exported, 0),
            "Lost drafts": self.ledger.lost_drafts,
            "Doubled": len(rows) - len(pieces_of_work) + max(exported - votes, 0),
            "Over-assigned": len(self.over_assigned.union(self.query(OVER_ASSIGNED)))
            + max(extra - BUDGET, 0),
            "Damaged": int(self.query("PRAGMA integrity_check") != [("ok",)]),
        }
        kinds = Counter(state if state == "late" else kind for *_, kind, state, _ in rows)
        print(f"\nStored: {dict(kinds)}; {extra} extra annotators granted")
        print_header("Acknowledged", "Sent twice", "Retried requests", *faults)
        print_row([len(acknowledged), self.ledger.repeats, self.ledger.retries, *faults.values()])
        return not any(faults.values())


async def latency(scratch: Path, workers: int, seconds: float) -> bool:
    trial, marks = Trial(scratch, workers, 2 * seconds), []
    topics = trial.gold.values()
    print(
        f"{workers} simulated workers; topics of {mean(len(t.tokens) for t in topics):.0f} tokens "
        f"and {mean(sum(map(len, t.clusters)) for t in topics):.0f} mentions"
    )

    async def script() -> None:
        for trial.wants_aggregation in (False, True):
            marks.append(time.perf_counter())
            await asyncio.sleep(seconds)
        marks.append(time.perf_counter())

    await trial.run(script)
    print_header("Request", "Aggregating", "Count", "Median ms", "95th percentile ms", "Worst ms")
    for start, end in pairwise(marks):
        busy = mean(running for moment, running in trial.polls if start <= moment < end)
        for kind in ("claim", "save", "submit"):
            times = [1000 * took for at, took in trial.ledger.timings[kind] if start <= at < end]
            figures = (median(times), quantiles(times, n=20)[-1], max(times))
            print_row([kind, f"{busy:.0%} of the time", len(times), *figures])
    print(f"\n{len(trial.aggregations)} aggregations were completed")
    return trial.audit()


async def durability(scratch: Path, workers: int, kills: int) -> bool:
    trial, random = Trial(scratch, workers, 3 * kills + SAVES_PER_TASK), Random(0)
    trial.wants_aggregation = True

    async def script() -> None:
        await asyncio.sleep(SAVES_PER_TASK)
        for _ in range(kills):
            await asyncio.sleep(random.uniform(1, 3))
            trial.server.kill()
            await trial.server.wait()
            await trial.start_server()

    await trial.run(script)
    print(f"\n{workers} simulated workers, and the server killed {kills} times with SIGKILL")
    return trial.audit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["latency", "kills"], help="default: both")
    parser.add_argument("--workers", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=30, help="without and with aggregation")
    parser.add_argument("--kills", type=int, default=20)
    arguments = parser.parse_args()
    parts = {"latency": (latency, arguments.seconds), "kills": (durability, arguments.kills)}
    # The crowd's own garbage collections would be counted as the server's delays.
    gc.disable()
    sound = True
    for name, (part, amount) in parts.items():
        if arguments.part in (None, name):
            # Not in /tmp, which may be in memory and so make a disk flush free.
            with TemporaryDirectory(prefix=".campaign-", dir=".") as scratch:
                sound &= asyncio.run(part(Path(scratch), arguments.workers, amount))
    sys.exit(not sound)


if __name__ == "__main__":
    main()
