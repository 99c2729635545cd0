local M = {}

--- Optional: the plugin works without it.
---@param config? table fields of a vim.lsp.ClientConfig, such as cmd, settings and on_attach
function M.setup(config)
  require("roadlens.server").configure(config or {})
end

return M
