-- :checkhealth roadlens
local M = {}

local VERSION_TIMEOUT_MS = 30000

local function check_program(server)
  local config, problem = server.config()
  if not config then
    return vim.health.error(problem)
  end
  local cmd = vim.tbl_filter(function(word)
    return word ~= "serve" and word ~= "--stdio"
  end, config.cmd)
  table.insert(cmd, "--version")
  local started, process = pcall(vim.system, cmd, { cwd = config.cmd_cwd, env = config.cmd_env, text = true })
  local result = started and process:wait(VERSION_TIMEOUT_MS) or { stderr = tostring(process) }
  if result.code == 0 then
    vim.health.ok(("%s at %s"):format(vim.trim(result.stdout), cmd[1]))
  else
    local failure = ("`%s` failed: %s"):format(table.concat(cmd, " "), vim.trim(result.stderr or ""))
    vim.health.error(failure, require("roadlens.program").install_advice)
  end
end

function M.check()
  vim.health.start("roadlens")
  if vim.fn.has("nvim-0.10") == 0 then
    return vim.health.error("roadlens needs Neovim 0.10 or later")
  end
  local server = require("roadlens.server")
  check_program(server)

  if vim.filetype.match({ filename = "a.xosc" }) then
    vim.health.ok("the file types are known")
  else
    vim.health.error("plugin/roadlens.lua was not loaded", "See :help roadlens-install")
  end

  local client = server.client()
  if client then
    vim.health.ok(("the server is running; buffers attached: %d"):format(vim.tbl_count(client.attached_buffers)))
  else
    vim.health.info("the server is not running; it starts with the first scenario or map")
  end
  vim.health.info("log: " .. require("vim.lsp.log").get_filename())
end

return M
