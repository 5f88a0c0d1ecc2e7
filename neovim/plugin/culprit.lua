-- The :Culprit command. The rest of the plugin loads when it is first needed.

local subcommands = {
  'run',
  'stop',
  'suspects',
  'next',
  'previous',
  'explain',
  'fix',
  'chain',
  'graph',
  'debug',
  'dismiss',
  'restore',
  'watch',
}

vim.api.nvim_create_user_command('Culprit', function(call)
  local name = call.args == '' and 'run' or call.args
  if vim.list_contains(subcommands, name) then
    require('culprit')[name]()
  else
    vim.notify('Culprit: choose one of ' .. table.concat(subcommands, ', '), vim.log.levels.ERROR)
  end
end, {
  desc = 'Find the line that is to blame for a failing test',
  nargs = '?',
  complete = function(typed)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, typed)
    end, subcommands)
  end,
})
