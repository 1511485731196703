"""Submit an endpoint to a server, wait for the run, and print the board.

export EGOBOARD_SERVER_URL=http://127.0.0.1:8000 EGOBOARD_TOKEN=…
python examples/submit.py smoke my-vlm https://vllm.lab.example/v1
"""

import os
import sys

import egoboard

board, model, base_url = sys.argv[1:]
with egoboard.Client(os.environ["EGOBOARD_SERVER_URL"], os.environ["EGOBOARD_TOKEN"]) as client:
    run = client.submit(board, model, base_url=base_url, is_public=True)
    print(f"Watch it at {run['url']}")
    run = client.wait(run)
    if run["state"] != "finished":
        sys.exit(f"The run is {run['state']}: {run['problem']}")
    for row in client.leaderboard(board, score="native")["results"]:
        print(row["rank"], row["name"])
