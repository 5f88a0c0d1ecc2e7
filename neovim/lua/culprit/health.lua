-- :checkhealth culprit

local M = {}

local function check_server()
  local program = vim.lsp.config.culprit.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(program .. ' was not found', {
      "Add Culprit's bin folder to PATH, or name the program:",
      "vim.lsp.config('culprit', { cmd = { '/path/to/culprit', 'lsp' } })",
    })
  end
  local version = vim.system({ program, '--version' }, { text = true }):wait(5000)
  if version.code ~= 0 then
    return vim.health.error(program .. ' does not start: ' .. version.stderr)
  end
  vim.health.ok(('%s (%s)'):format(vim.fn.exepath(program), vim.trim(version.stdout)))
end

local function check_projects()
  if #vim.lsp.get_clients({ name = 'culprit' }) == 0 then
    return vim.health.warn('The server is not running', {
      "Call vim.lsp.enable('culprit') and open a C or C++ file.",
    })
  end
  for root, project in vim.spairs(require('culprit.results').projects) do
    local status = project.status or { state = 'unknown' }
    local report = status.state == 'error' and vim.health.error or vim.health.ok
    local message = status.state == 'unknown' and 'no run yet' or status.message
    report(vim.uri_to_fname(root) .. ': ' .. message)
  end
end

function M.check()
  vim.health.start('Culprit')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Culprit needs Neovim 0.11 or later')
  end
  check_server()
  check_projects()
  if vim.fn.executable('gdb') == 0 and vim.fn.executable('lldb') == 0 then
    vim.health.warn(':Culprit debug needs gdb or lldb')
  end
end

return M
