"""Let nbval check the outputs that the build computed, so that it runs no chapter again."""

from jupyter_cache import get_cache

from lecturelib.sphinxext.caching import current_run


def built_cells(root, notebook):
    """The code cells as the build ran them, or None if it has not run this code and library."""
    for cache in map(get_cache, (root / "_build/.jupyter_cache").glob("*/")):
        if record := current_run(cache, notebook):
            return cache.get_cache_bundle(record.pk).nb.cells
    return None


class RecordedKernel:
    """Answers nbval with the messages that the build's kernel sent."""

    def __init__(self, cells):
        self.outputs = {}
        for cell in cells:
            self.outputs.setdefault(cell.source, []).append(cell.outputs)

    def execute_cell_input(self, source, allow_stdin):
        idle = {"output_type": "status", "execution_state": "idle"}
        self.waiting = iter([*self.outputs[source].pop(0), idle])
        return "cell"

    def get_message(self, stream, timeout):
        output = next(self.waiting)
        kind, parent = output["output_type"], {"msg_id": "cell"}
        return {"msg_type": kind, "content": output, "parent_header": parent}

    def await_reply(self, message, timeout):
        pass

    def is_alive(self):
        return True

    def stop(self):
        pass
