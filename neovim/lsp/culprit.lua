-- What vim.lsp.enable('culprit') reads. It names no root: the server finds each file's project.

--- @param name string A function of the culprit module that takes a target.
local function command(name)
  return function(lsp_command)
    require('culprit')[name](lsp_command.arguments[1])
  end
end

--- @param kind 'suspects'|'status'
local function handler(kind)
  return function(_, params)
    require('culprit.results').receive(kind, params)
  end
end

--- @type vim.lsp.Config
return {
  cmd = { 'culprit', 'lsp' },
  filetypes = { 'c', 'cpp' },
  capabilities = {
    experimental = { culprit = { version = 1 } },
    -- Neovim checks an edit's version, though it does not say so.
    workspace = { workspaceEdit = { documentChanges = true } },
  },
  -- The plugin draws values itself: turning inlay hints on would turn on clangd's too.
  settings = { culprit = { inlayHints = false } },
  commands = {
    ['culprit.run'] = command('run'),
    ['culprit.showExplanation'] = command('explain'),
    ['culprit.showGraph'] = command('graph'),
    ['culprit.debug'] = command('debug'),
  },
  handlers = {
    ['culprit/suspects'] = handler('suspects'),
    ['culprit/status'] = handler('status'),
    ['workspace/codeLens/refresh'] = function(_, _, context)
      require('culprit.display').renew_lenses(context.client_id)
      return vim.NIL
    end,
  },
  on_attach = function(client, buffer)
    require('culprit.display').attach(client, buffer)
  end,
  on_exit = vim.schedule_wrap(function()
    require('culprit.results').clear()
  end),
}
