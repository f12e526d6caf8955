"""Runs examples/answer_questions.py with a model that the test controls, and prints each of its pauses.

The model prints the title that it is asked about, and returns the next line of standard input.
"""

import pathlib
import sys
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[4] / "examples"))
import answer_questions


def answer(title, text):
    print("Asked:", title, flush=True)
    return input()


def sleep(seconds, real_sleep=time.sleep):
    print(f"Sleeps {seconds} s", flush=True)
    real_sleep(seconds)


answer_questions.answer = answer
time.sleep = sleep
answer_questions.main()
