"""A real Neovim, with the plugin installed as the documentation says."""

import json
import select
import subprocess
from pathlib import Path

from tests.editors.machine import PATIENCE_S, end_with_children, until

_REMOTE = Path(__file__).with_name("neovim_remote.lua")


def _literal(text):
    return f"[==[{text}]==]"


class Neovim:
    def __init__(self, nvim, plugin, folder, environment, config):
        init = Path(environment["HOME"], "init.lua")
        init.write_text(f"vim.opt.runtimepath:append({_literal(plugin)})\n{config}\n")
        self._process = subprocess.Popen(
            [nvim, "--headless", "-n", "-u", init, "-S", _REMOTE],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def close(self):
        end_with_children(self._process)
        self._process.stdin.close()
        self._process.stdout.close()

    def quit(self):
        self.lua("vim.schedule(function() vim.cmd('qall!') end)")
        self._process.wait(PATIENCE_S)

    def lua(self, code):
        print(json.dumps(code, ensure_ascii=False), file=self._process.stdin, flush=True)
        assert select.select([self._process.stdout], [], [], PATIENCE_S)[0], f"no answer to {code}"
        answer = json.loads(self._process.stdout.readline())
        assert answer["ok"], answer["value"]
        return answer.get("value")

    def value(self, expression):
        return self.lua(f"return {expression}")

    def until(self, expression):
        return until(lambda: self.value(expression), lambda: f"{expression}; notes: {self.value('notes')}")

    def command(self, line):
        self.lua(f"vim.cmd({_literal(line)})")

    def keys(self, keys):
        self.lua(f"vim.api.nvim_input({_literal(keys)})")

    def go_to(self, text):
        self.command("1")
        assert self.value(f"vim.fn.search('\\\\V' .. {_literal(text)})"), f"there is no {text}"

    def text(self):
        return "\n".join(self.value("vim.fn.getline(1, '$')"))

    def rules(self):
        """Of the current buffer's diagnostics, once there are some."""
        return set(self.until("vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(0))"))

    def hover(self):
        self.lua("vim.lsp.buf.hover()")
        window = self.until("vim.b.lsp_floating_preview")
        return "\n".join(self.value(f"vim.fn.getbufline(vim.fn.winbufnr({window}), 1, '$')"))

    def until_editing(self, name):
        self.until(f"vim.fn.expand('%:t') == {_literal(name)}")

    def note(self, part):
        return self.until(
            f"vim.iter(notes):find(function(note) return note:find({_literal(part)}, 1, true) end)"
        )
