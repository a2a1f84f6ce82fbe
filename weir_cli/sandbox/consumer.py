"""The program behind a consumer pod: `python -m weir_cli.sandbox.consumer BOOTSTRAP TOPICS GROUP [RATE]`.

It leaves its group and exits when its standard input closes, so it cannot outlive the pod runner.
"""

import logging
import os
import sys
import threading

from weir_cli.sandbox.records import consume


def main(bootstrap: str, topics: str, group: str, rate: str = "") -> None:
    logging.basicConfig(level=logging.WARNING, format=f"%(asctime)s consumer {group} %(process)d: %(message)s")
    stop = threading.Event()

    def stop_at_end_of_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()
        # With its broker gone, the client could block for much longer.
        threading.Event().wait(15)
        os._exit(1)

    threading.Thread(target=stop_at_end_of_input, daemon=True).start()
    consume(bootstrap, topics.split(","), group, float(rate) if rate else None, stop)


if __name__ == "__main__":
    main(*sys.argv[1:])
