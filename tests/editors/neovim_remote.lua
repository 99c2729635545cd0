-- Runs each line of standard input as Lua, and answers with a line of JSON.
_G.notes, _G.opened = {}, {}
vim.notify = function(message)
  table.insert(notes, message)
end
vim.ui.open = function(url)
  table.insert(opened, url)
  return nil, "the test is the browser"
end

local pending = ""
vim.fn.stdioopen({
  on_stdin = function(channel, lines)
    lines[1] = pending .. lines[1]
    pending = table.remove(lines)
    for _, line in ipairs(lines) do
      local ok, value = pcall(function()
        return assert(loadstring(vim.json.decode(line)))()
      end)
      vim.fn.chansend(channel, vim.json.encode({ ok = ok, value = value }) .. "\n")
    end
  end,
})
