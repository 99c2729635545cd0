if vim.g.loaded_roadlens then
  return
end
vim.g.loaded_roadlens = true

if vim.fn.has("nvim-0.10") == 0 then
  vim.notify("roadlens needs Neovim 0.10 or later", vim.log.levels.ERROR)
  return
end

-- They stay plain XML, so that highlighting, indenting and other XML servers go on working.
vim.filetype.add({
  pattern = {
    [".*%.[xX][oO][sS][cC]"] = "xml",
    [".*%.[xX][oO][dD][rR]"] = "xml",
    [".*%.[oO][sS][mM]"] = "xml",
  },
})

local function attach(event)
  require("roadlens.server").attach(event.buf)
end

local group = vim.api.nvim_create_augroup("roadlens", {})
vim.api.nvim_create_autocmd("FileType", { group = group, callback = attach })
-- A JSON file can become a scenario while it is typed.
vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave", "BufWritePost" }, {
  group = group,
  pattern = "*.[jJ][sS][oO][nN]",
  callback = attach,
})

vim.api.nvim_create_user_command("Roadlens", function(call)
  require("roadlens.commands").run(call.args)
end, {
  nargs = "?",
  bar = true,
  desc = "Preview, describe or convert a driving scenario or map",
  complete = function(typed)
    return require("roadlens.commands").complete(typed)
  end,
})

-- For files that were opened before the plugin was loaded, once the user's setup() has had its turn.
vim.schedule(function()
  require("roadlens.server").attach_all()
end)
