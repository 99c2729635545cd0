-- The live preview, which the server shows in a browser.
local rpc = require("roadlens.rpc")

local M = {}

local function send_cursor(client, buffer)
  if vim.api.nvim_get_current_buf() == buffer then
    local position = vim.lsp.util.make_position_params(0, client.offset_encoding).position
    rpc.call(client, "notify", "roadlens/preview/cursor", { uri = vim.uri_from_bufnr(buffer), position = position })
  end
end

local function follow_cursor(client, buffer)
  local group = vim.api.nvim_create_augroup("roadlens.preview", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI" }, {
    group = group,
    buffer = buffer,
    callback = function()
      if rpc.call(client, "is_stopped") then
        return true
      end
      send_cursor(client, buffer)
    end,
  })
  send_cursor(client, buffer)
end

function M.open(client, buffer)
  rpc.execute(client, "roadlens.openPreview", { vim.uri_from_bufnr(buffer) }, function(url)
    if type(url) ~= "string" or not vim.api.nvim_buf_is_loaded(buffer) then
      return -- the server has said why
    end
    follow_cursor(client, buffer)
    -- The address is shown in any case, for those who work over SSH.
    local _, failure = vim.ui.open(url)
    vim.notify(("roadlens: %s %s"):format(failure and "found no browser; open" or "preview at", url))
  end)
end

return M
