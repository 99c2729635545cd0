-- Read by vim.lsp.config, from Neovim 0.11 on.
return vim.tbl_extend("force", require("roadlens.defaults"), {
  filetypes = { "xml", "json", "jsonc" },
  -- The plugin attaches by itself. This keeps vim.lsp.enable() from claiming every XML and JSON file.
  root_dir = function(buffer)
    require("roadlens.server").attach(buffer)
  end,
})
