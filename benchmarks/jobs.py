"""What is timed. A word in braces is a file that `Workspace` makes when it is first needed."""

from dataclasses import dataclass

GENERATIVE = {"markov": "MarkovChain", "automaton": "Automaton", "hmm": "HMM", "lstm": "LSTM"}
LABELLERS = ["crf", "window", "recurrent-window", "memm", "hmm", "iohmm", "lstm"]
WRITTEN = ["csv", "csv.gz", "csv.zst", "tsv", "jsonl", "parquet", "xes", "rti", "pautomac", "dat", "plain"]
READ_ONLY = ["json", "xlsx", "logfmt", "log", "conll", "fasta", "xml"]
FORMAT_NAMES = {"dat": "Abbadingo", "log": "raw text", "xml": "Tacview"}


@dataclass(frozen=True)
class Call:
    """Python code, of which only `timed` is on the clock."""

    timed: str
    before: str = ""


@dataclass(frozen=True)
class Job:
    """One row of the table."""

    name: str
    work: str | Call
    on_all_shapes: bool = True
    peer: tuple[str, Call] | None = None


def polars_reading(call: str) -> tuple[str, Call]:
    """polars making what a log is: categorical columns, sorted by case and time."""
    tidy = "cast(dict(case=polars.Categorical, event=polars.Categorical)).sort('case', 'time', maintain_order=True)"
    return "polars", Call(f"polars.{call}.{tidy}", "import polars")


TIMES = "with_columns(polars.col.time.str.to_datetime('%FT%T%.f'))"
READING_PEERS = {
    "csv": polars_reading(f"read_csv('{{as.csv}}').{TIMES}"),
    "csv.gz": polars_reading(f"read_csv('{{as.csv.gz}}').{TIMES}"),
    "csv.zst": polars_reading(f"read_csv('{{as.csv.zst}}').{TIMES}"),
    "jsonl": polars_reading(f"read_ndjson('{{as.jsonl}}').{TIMES}"),
    "json": polars_reading("read_json('{log.json}').with_columns(polars.col.time.str.to_datetime('%F %T%.f'))"),
    "parquet": polars_reading("read_parquet('{as.parquet}')"),
    "xlsx": polars_reading("read_excel('{log.xlsx}')"),
}


def commands() -> list[Job]:
    jobs = [
        Job("debrief", "debrief {log.csv} -o {out.html}"),
        Job("debrief --baseline", "debrief {later.csv} --baseline {log.csv} -o {out.html}"),
        Job("debrief, with rules", "debrief {exercise.jsonl} -o {out.html}", on_all_shapes=False),
        Job("detect", "detect {log.csv}"),
        Job("detect --lstm", "detect {log.csv} --lstm", on_all_shapes=False),
        Job("detect --method box-plot", "detect {log.csv} --method box-plot"),
        Job("learn profile", "learn profile {log.csv} -o {new.profile.model}"),
        Job("detect, against a profile", "detect {later.csv} --baseline {profile.model}"),
        Job("watch", "watch {profile.model} {later.csv} --no-follow"),
        Job("compare", "compare {log.csv} {later.csv}"),
        Job("causes", "causes {exercise.jsonl}", on_all_shapes=False),
        Job("why", "why {exercise.jsonl} --line 1", on_all_shapes=False),
        Job("inspect", "inspect {log.csv}"),
    ]
    for kind in GENERATIVE:
        jobs.append(Job(f"learn {kind}", f"learn {kind} {{log.csv}} -o {{new.{kind}.model}}"))
        jobs += [
            Job(f"{use}, {kind}", f"{use} {{{kind}.model}} {{later.csv}}") for use in ["score", "predict", "decode"]
        ]
        jobs.append(Job(f"sample, {kind}", f"sample {{{kind}.model}} -n {{cases}} --length 100"))
        jobs.append(Job(f"export, {kind}", f"export {{{kind}.model}} --to svg"))
    for method in ["greedy", "rti-plus"]:
        jobs.append(Job(f"learn automaton, {method}", f"learn automaton {{log.csv}} --method {method} -o {{out.json}}"))
    jobs.append(Job("learn auto", "learn auto {log.csv} -o {out.json}"))
    jobs.append(Job("learn acceptor", "learn acceptor {log.csv} --label outcome -o {new.acceptor.model}"))
    jobs.append(Job("decode, acceptor", "decode {acceptor.model} {later.csv} --last"))
    for method in LABELLERS:
        learn = f"learn labeller {{log.csv}} --label phase --method {method} -o {{new.label-{method}.model}}"
        jobs.append(Job(f"learn labeller, {method}", learn, method == "crf"))
        jobs.append(
            Job(f"decode, labeller {method}", f"decode {{label-{method}.model}} {{later.csv}}", method == "crf")
        )
    return jobs


def formats() -> list[Job]:
    def reading(suffix: str) -> Job:
        path = f"{{{'as' if suffix in WRITTEN else 'log'}.{suffix}}}"
        return Job(f"read {FORMAT_NAMES.get(suffix, suffix)}", f"inspect {path}", False, READING_PEERS.get(suffix))

    def writing(suffix: str) -> Job:
        return Job(
            f"convert to {FORMAT_NAMES.get(suffix, suffix)}", f"convert {{log.csv}} -o {{new.as.{suffix}}}", False
        )

    return [*map(writing, WRITTEN), *map(reading, WRITTEN + READ_ONLY)]


def python_calls() -> list[Job]:
    def call(name: str, timed: str, before: str = "", peer: tuple[str, Call] | None = None) -> Job:
        return Job(f"Python {name}", Call(timed, f"import numpy; from tracelore import *; {before}"), False, peer)

    log, frame = "log = read('{log.csv}')", "import polars; frame = polars.read_csv('{log.csv}', try_parse_dates=True)"
    jobs = [
        call("read, path", log),
        call("read, polars", "read(frame)", frame),
        call("read, pandas", "read(frame)", f"{frame}.to_pandas()"),
        call("read, lists", "read(cases)", f"{frame}; cases = frame.group_by('case').agg('event')['event'].to_list()"),
        call("Log.table", "log.table()", log),
        call("debrief", "debrief(log).save('{out.html}')", log),
        call("detect", "detect(log)", log),
        call("compare", "compare(log, later)", f"{log}; later = read('{{later.csv}}')"),
        call("causes", "causes('{exercise.jsonl}').edges"),
        call("Profile.fit", "Profile().fit(log)", log),
        call(
            "Monitor.observe",
            "for row in rows: monitor.observe(*row)",
            f"{frame}; rows = frame['case', 'event', 'time'].rows(); monitor = load('{{profile.model}}').monitor()",
        ),
    ]
    for kind, name in GENERATIVE.items():
        jobs.append(call(f"{name}.fit", f"{name}().fit(log)", log))
        for use in ["score_samples(log)", "predict(log)", "decode(log)", "sample({cases}, length=100)"]:
            jobs.append(call(f"{name}.{use.split('(')[0]}", f"model.{use}", f"{log}; model = load('{{{kind}.model}}')"))
    jobs += [
        call("Auto.fit", "Auto().fit(log)", log),
        call("Acceptor.fit", "Acceptor().fit('{log.csv}', label='outcome')"),
        call("Acceptor.predict", "model.predict(log)", f"{log}; model = load('{{acceptor.model}}')"),
        call("Labeller.fit", "Labeller().fit(log, label='phase')", log),
        call("Labeller.predict", "model.predict(log)", f"{log}; model = load('{{label-crf.model}}')"),
    ]
    arrays = f"{frame}.sort('case'); X = frame['event'].rank('dense').cast(int).to_numpy()[:, None] - 1"
    model = "hmm.CategoricalHMM(8, n_iter=10, tol=0, random_state=0, implementation='scaling')"
    ready = f"{arrays}; lengths = frame['case'].rle().struct['len'].to_numpy().astype(int); model = {model}"
    for method in ["fit", "score", "predict"]:
        timed, before = (
            f"model.{method}(X, lengths)",
            ready + "; model.fit(X[:500].tolist() + [[X.max()]])" * (method != "fit"),
        )
        peer = "hmmlearn", Call(timed, f"from hmmlearn import hmm; {before}")
        jobs.append(call(f"CategoricalHMM.{method}", timed, f"from tracelore import hmm; {before}", peer))
    return jobs


JOBS = commands() + formats() + python_calls()
