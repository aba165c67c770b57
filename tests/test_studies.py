import subprocess
import sys

IMPORTED_TWICE_AT_ONCE = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from core import studies

by_a_page = ThreadPoolExecutor().submit(__import__, "core.performance")
while "core.performance" not in sys.modules:
    time.sleep(0.001)
print(studies.study("performance") is by_a_page.result().performance.STUDY)
"""


def test_a_study_loads_while_another_thread_is_importing_it():
    ran = subprocess.run([sys.executable, "-c", IMPORTED_TWICE_AT_ONCE], capture_output=True, text=True)
    assert ran.stdout == "True\n", ran.stderr
