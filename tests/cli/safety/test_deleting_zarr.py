"""Whenever --remove-inputs deletes a store, zarr-python finds in the output all that it found in the store."""

import json

from zarr_python import peer

ORDINARY_STORES = 40


def test_stores_are_deleted_if_and_only_if_they_come_out_whole(sh):
    troubles, before = json.loads(peer(sh, f"generate {ORDINARY_STORES}"))
    outputs = {}
    for store, trouble in troubles.items():
        files = sh(f"find {store} | sort")
        for route in (["direct.zarr"], ["mar", "back.zarr"]):
            source = f"copy.{store}"
            sh(f"rm -rf {source} && cp -r {store} {source}")
            for output in (f"{store}.{ending}" for ending in route):
                result = sh.run(f"muster array merge {source} -o {output} --remove-inputs", status=None)
                if trouble is not None:
                    assert result.returncode != 0 and trouble in result.stderr, (store, result.stderr)
                    assert sh(f"find {source} | sort").replace("copy.", "") == files
                    break
                assert result.returncode == 0 and not (sh.folder / source).exists(), (store, result.stderr)
                assert "becomes" not in result.stderr
                source = output
            else:
                outputs[source] = store
    assert len(outputs) == 2 * ORDINARY_STORES
    for (output, store), found in zip(outputs.items(), json.loads(peer(sh, "contents " + " ".join(outputs))),
                                      strict=True):
        ours = [key for key in found.keys() - before[store].keys() if "attribute muster_" in key]
        assert {key: value for key, value in found.items() if key not in ours} == before[store], output


def test_what_is_not_carried_is_named_without_deleting_too(sh):
    sh("sample-dump ocean && muster array merge ocean.mar -o o.zarr && touch o.zarr/sst/notes.txt")
    assert "o.zarr: 'sst/notes.txt' is no part of any array" in sh.run("muster array merge o.zarr -o o.mar").stderr
    assert "notes.txt" not in sh.run("muster array ls o.zarr").stderr
