"""Threads, signals and forks. Each runs in a process of its own, which a hang would keep from ending."""

import subprocess
import sys

START = """
import os, signal, threading, time, numpy, tracelore
cases = numpy.random.default_rng(1).integers(50, size=(2000, 100))
endless = tracelore.HMM(60, iterations=10**9, tolerance=0, restarts=1)
"""


def succeeds(script):
    done = subprocess.run([sys.executable, "-c", START + script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr


def test_other_threads_run_during_work_and_ctrl_c_stops_it():
    succeeds("""
def interrupt():
    for _ in range(50):
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
try:
    endless.fit(cases)
except KeyboardInterrupt:
    assert tracelore.MarkovChain(0).fit(cases).score(cases) < 0
    print("done")
""")


def test_a_forked_child_can_work_though_its_parent_was_working():
    succeeds("""
model = tracelore.MarkovChain(1).fit(cases)
wanted = model.score(cases), model.score([[1, 2]])
threading.Thread(target=endless.fit, args=[cases], daemon=True).start()
time.sleep(0.2)
if child := os.fork():
    print("done" if os.waitpid(child, 0)[1] == 0 else "failed", flush=True)
    os._exit(0)
os._exit((tracelore.MarkovChain(1).fit(cases).score(cases), model.score([[1, 2]])) != wanted)
""")


def test_results_do_not_depend_on_the_threads():
    succeeds("""
scores = set()
for threads in [1, 3]:
    tracelore.set_threads(threads)
    scores.add(tracelore.HMM(4, iterations=5).fit(cases).score(cases))
print("done" if len(scores) == 1 else scores)
""")
