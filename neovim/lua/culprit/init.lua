-- The subcommands of :Culprit, as functions. doc/culprit.txt describes them.

local display = require('culprit.display')
local results = require('culprit.results')

local M = {}

--- @param message string
--- @param level? integer
local function tell(message, level)
  vim.notify('Culprit: ' .. message, level)
end

--- @return vim.lsp.Client?
local function find_client()
  local client = vim.lsp.get_clients({ name = 'culprit', bufnr = 0 })[1]
    or vim.lsp.get_clients({ name = 'culprit' })[1]
  if not client then
    tell('no server. Open a C or C++ file, or see :checkhealth culprit', vim.log.levels.ERROR)
  end
  return client
end

--- @param method string
--- @param params table
--- @param on_result? fun(result: any)
local function request(method, params, on_result)
  local client = find_client()
  if not client then
    return
  end
  client:request(method, params, function(failure, result)
    if failure and failure.code ~= vim.lsp.protocol.ErrorCodes.RequestCancelled then
      tell(failure.message, vim.log.levels.ERROR)
    elseif not failure and on_result then
      on_result(result)
    end
  end)
end

--- @param command string
--- @param target culprit.Target
--- @param on_result? fun(result: any)
local function execute(command, target, on_result)
  request('workspace/executeCommand', { command = command, arguments = { target } }, on_result)
end

--- The current file's project. From any other window, that of the last C or C++ file used.
--- @return culprit.Target
local function current_project()
  local buffers = vim.tbl_filter(function(buffer)
    return #vim.lsp.get_clients({ name = 'culprit', bufnr = buffer.bufnr }) > 0
  end, vim.fn.getbufinfo({ bufloaded = 1 }))
  local current = vim.api.nvim_get_current_buf()
  table.sort(buffers, function(a, b)
    return b.bufnr ~= current and (a.bufnr == current or a.lastused > b.lastused)
  end)
  return { uri = buffers[1] and vim.uri_from_bufnr(buffers[1].bufnr) }
end

--- @param suspect culprit.Suspect
--- @return culprit.Target
local function target_of(suspect)
  return { uri = suspect.location.uri, testedLine = suspect.testedLine }
end

--- @param suspect culprit.Suspect
--- @return string # "ring.cpp:18"
local function short_name(suspect)
  local file = vim.fs.basename(vim.uri_to_fname(suspect.location.uri))
  return ('%s:%d'):format(file, suspect.location.range.start.line + 1)
end

--- @param action fun(suspect: culprit.Suspect, target: culprit.Target)
--- @return fun(target?: culprit.Target)
local function on_suspect(action)
  return function(target)
    local suspect = results.choose(target)
    if not suspect then
      return tell('no suspects. :Culprit run finds them', vim.log.levels.WARN)
    end
    action(suspect, target_of(suspect))
  end
end

--- @param suspect culprit.Suspect
local function jump_to(suspect)
  vim.lsp.util.show_document(suspect.location, 'utf-8', { reuse_win = true })
end

local runs_started = 0

--- Shows a run's progress on the command line, and its first ranking in the quickfix list.
--- @return string # The run's progress token.
local function follow_run()
  runs_started = runs_started + 1
  local token, listed = 'culprit.nvim/' .. runs_started, false
  vim.api.nvim_create_autocmd('LspProgress', {
    group = vim.api.nvim_create_augroup('culprit.progress', {}),
    callback = function(event)
      local progress = event.data.params.value
      if event.data.params.token ~= token or not progress.message then
        return
      end
      if not listed and results.is_experimenting() then
        listed = true
        display.fill_quickfix()
      end
      vim.api.nvim_echo({ { 'Culprit: ' .. progress.message } }, false, {})
      return progress.kind == 'end'
    end,
  })
  return token
end

--- @param result { failing: integer, message: string }
local function conclude_run(result)
  local best = result.failing > 0 and results.suspects()[1]
  if not best then
    return tell(result.message)
  end
  display.fill_quickfix()
  local hint = #best.fixes > 0 and '. :Culprit fix' or ''
  tell(('%s. Likeliest: %s (%s)%s'):format(result.message, short_name(best), best.percentage, hint))
end

--- @param target? culprit.Target
function M.run(target)
  for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    if #vim.lsp.get_clients({ name = 'culprit', bufnr = buffer.bufnr }) > 0 then
      vim.api.nvim_buf_call(buffer.bufnr, vim.cmd.update)
    end
  end
  request('workspace/executeCommand', {
    command = 'culprit.run',
    arguments = { target or current_project() },
    workDoneToken = follow_run(),
  }, conclude_run)
end

function M.stop()
  execute('culprit.cancel', vim.empty_dict())
end

M.suspects = on_suspect(function()
  display.fill_quickfix()
  vim.cmd.copen({ count = math.min(#results.suspects(), 10), mods = { split = 'botright' } })
  for _, project in vim.spairs(results.projects) do
    vim.iter(project.suspects and project.suspects.notes or {}):each(tell)
  end
end)

--- @param direction 1|-1
--- @return fun()
local function step(direction)
  return on_suspect(function(best)
    local suspects, index = results.suspects(), results.index_at_cursor()
    jump_to(index and suspects[(index - 1 + direction) % #suspects + 1] or best)
  end)
end

M.next = step(1)
M.previous = step(-1)

M.explain = on_suspect(function(suspect)
  jump_to(suspect)
  local location = suspect.location
  local at = { textDocument = { uri = location.uri }, position = location.range.start }
  request('textDocument/hover', at, function(hover)
    if hover then
      local lines = vim.split(hover.contents.value, '\n')
      local options = { focus_id = 'culprit', max_width = 100, anchor_bias = 'below' }
      vim.lsp.util.open_floating_preview(lines, 'markdown', options)
    end
  end)
end)

function M.fix()
  local offers = {} --- @type { suspect: culprit.Suspect, fix: culprit.Fix }[]
  for _, suspect in ipairs(results.suspects()) do
    for _, fix in ipairs(suspect.fixes) do
      table.insert(offers, { suspect = suspect, fix = fix })
    end
  end
  if #offers == 0 then
    return tell('there is no fix for the files as they are now', vim.log.levels.WARN)
  end
  vim.ui.select(offers, {
    prompt = 'Which fix? Passing the tests is not proof that it is right.',
    format_item = function(offer)
      return ('%s, %s: %s'):format(short_name(offer.suspect), offer.fix.standing, offer.fix.summary)
    end,
  }, function(offer)
    if offer then
      jump_to(offer.suspect)
      local target = target_of(offer.suspect)
      target.fix = offer.fix.id
      execute('culprit.applyFix', target)
    end
  end)
end

M.chain = on_suspect(function(suspect)
  local items = vim.tbl_map(function(link)
    return display.list_item(link.location, link.message)
  end, suspect.chain)
  vim.fn.setloclist(0, {}, ' ', { title = 'Culprit: suspect ' .. suspect.rank, items = items })
  vim.cmd.lopen()
end)

M.graph = on_suspect(function(_, target)
  request('culprit/graph', target, function(graph)
    local file = vim.fn.tempname() .. '.svg'
    vim.fn.writefile(vim.split(graph.svg, '\n'), file)
    if not vim.ui.open(file) then
      tell('found no viewer for ' .. file, vim.log.levels.WARN)
    end
  end)
end)

M.debug = on_suspect(function(_, target)
  request('culprit/debugCommand', target, function(command)
    vim.cmd('botright new')
    vim.fn.jobstart(command.arguments, { term = true })
    vim.cmd.startinsert()
  end)
end)

M.dismiss = on_suspect(function(suspect, target)
  execute('culprit.dismiss', target, function()
    tell('ruled out ' .. suspect.source)
  end)
end)

function M.restore()
  execute('culprit.restore', current_project())
end

function M.watch()
  local client = find_client()
  if client then
    local settings = client.settings.culprit
    settings.watch = not settings.watch
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
    tell(settings.watch and 'tests rerun on every write' or 'no longer watching')
  end
end

--- For a status line.
--- @return string
function M.status()
  local parts = {}
  for _, project in vim.spairs(results.projects) do
    local status = project.status or {}
    local texts = { running = 'running', error = 'could not run', passing = status.message }
    texts.failing = status.message
    texts.experimenting = ('%s, trying changes'):format(status.message)
    parts[#parts + 1] = texts[status.state]
  end
  return #parts > 0 and 'Culprit: ' .. table.concat(parts, ', ') or ''
end

return M
