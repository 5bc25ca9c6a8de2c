"""The usual way to merge per-rank profiles: load each, make its rank the pid, and dump them as one."""

import json
import pathlib
import sys

folder, output = map(pathlib.Path, sys.argv[1:])
events = []
for path in sorted(folder.iterdir()):
    profile = json.loads(path.read_text())
    rank = profile["distributedInfo"]["rank"]
    for event in profile["traceEvents"]:
        event["pid"] = rank
    events += profile["traceEvents"]
output.write_text(json.dumps({"traceEvents": events}))
