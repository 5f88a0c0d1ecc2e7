-- Line highlights, the text at the end of a suspect's line, lenses, and the quickfix list.

local results = require('culprit.results')

local M = {}

local namespace = vim.api.nvim_create_namespace('culprit')
local group = vim.api.nvim_create_augroup('culprit', {})
local quickfix_id = nil --- @type integer?

local heats = {
  high = { name = 'CulpritHigh', tint = 0xff5522, strength = 0.26, text = 'DiagnosticWarn' },
  medium = { name = 'CulpritMedium', tint = 0xffa020, strength = 0.15, text = 'DiagnosticWarn' },
  low = { name = 'CulpritLow', tint = 0xffd040, strength = 0.07, text = 'Comment' },
}

--- @param base integer
--- @param tint integer
--- @param strength number
--- @return integer
local function blend(base, tint, strength)
  local color = 0
  for _, unit in ipairs({ 0x10000, 0x100, 0x1 }) do
    local from, to = math.floor(base / unit) % 0x100, math.floor(tint / unit) % 0x100
    color = color + math.floor(from + (to - from) * strength) * unit
  end
  return color
end

--- Tints the colour scheme's own background, so that any scheme's text stays readable.
local function define_highlights()
  local dark = vim.o.background == 'dark'
  local base = vim.api.nvim_get_hl(0, { name = 'Normal' }).bg or (dark and 0x14161b or 0xffffff)
  for _, heat in pairs(heats) do
    local bg = blend(base, heat.tint, heat.strength)
    local ctermbg = heat == heats.high and (dark and 52 or 224) or (dark and 236 or 230)
    vim.api.nvim_set_hl(0, heat.name, { default = true, bg = bg, ctermbg = ctermbg })
    vim.api.nvim_set_hl(0, heat.name .. 'Reason', { default = true, link = heat.text })
  end
  vim.api.nvim_set_hl(0, 'CulpritValues', { default = true, link = 'DiagnosticInfo' })
end

--- @param suspect culprit.Suspect
--- @return [string, string][]
local function trailing_text(suspect)
  local chunks = {}
  if suspect.values ~= '' then
    table.insert(chunks, { ' ' .. suspect.values, 'CulpritValues' })
  end
  local shown_by_diagnostics = vim.diagnostic.config().virtual_text
  if not shown_by_diagnostics and (suspect.rank == 1 or suspect.heat == 'high') then
    table.insert(chunks, { '  ' .. suspect.remark, heats[suspect.heat].name .. 'Reason' })
  end
  return chunks
end

--- @param buffer integer
local function draw(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, suspect in ipairs(results.suspects()) do
    local line = suspect.location.range.start.line
    if results.is_in(suspect.location, buffer) and line < vim.api.nvim_buf_line_count(buffer) then
      vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, {
        line_hl_group = heats[suspect.heat].name,
        virt_text = trailing_text(suspect),
        hl_mode = 'combine',
        invalidate = true,
      })
    end
  end
end

--- @param location lsp.Location
--- @param text string
--- @return vim.quickfix.entry
function M.list_item(location, text)
  local start = location.range.start
  -- Neovim offers UTF-8 positions and the server takes them, so characters are bytes.
  local file = vim.uri_to_fname(location.uri)
  return { filename = file, lnum = start.line + 1, col = start.character + 1, text = text }
end

--- @return vim.quickfix.entry[]
local function quickfix_items()
  return vim.tbl_map(function(suspect)
    local text = ('%d. (%s) %s'):format(suspect.rank, suspect.percentage, suspect.reason)
    return M.list_item(suspect.location, text)
  end, results.suspects())
end

--- Makes the suspects the current quickfix list. From then on that list follows the results.
function M.fill_quickfix()
  local is_current = quickfix_id and vim.fn.getqflist({ id = 0 }).id == quickfix_id
  vim.fn.setqflist({}, is_current and 'r' or ' ', { title = 'Culprit', items = quickfix_items() })
  quickfix_id = vim.fn.getqflist({ id = 0 }).id
end

local function redraw()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) then
      draw(buffer)
    end
  end
  if quickfix_id then
    vim.fn.setqflist({}, 'u', { id = quickfix_id, items = quickfix_items() })
  end
  vim.cmd.redrawstatus()
end

--- Neovim 0.11 shows lenses only when asked to refresh them.
--- @param buffer integer
local function keep_lenses_fresh(buffer)
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd('User', {
    group = vim.api.nvim_create_augroup('culprit.lenses.' .. buffer, {}),
    pattern = 'CulpritChanged',
    callback = function()
      if not vim.api.nvim_buf_is_loaded(buffer) then
        return true
      end
      refresh()
    end,
  })
  refresh()
end

--- Neovim 0.12 ignores a server's request to refresh once a buffer has been edited.
--- @param client_id integer
function M.renew_lenses(client_id)
  for buffer in pairs(vim.lsp.get_client_by_id(client_id).attached_buffers) do
    if vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
      vim.lsp.codelens.enable(false, { bufnr = buffer })
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end
end

--- @param client vim.lsp.Client
--- @param buffer integer
function M.attach(client, buffer)
  -- The sign column stays free for breakpoints.
  vim.diagnostic.config({ signs = false }, vim.lsp.diagnostic.get_namespace(client.id, false))
  draw(buffer)
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  else
    keep_lenses_fresh(buffer)
  end
end

define_highlights()
vim.api.nvim_create_autocmd('ColorScheme', { group = group, callback = define_highlights })
vim.api.nvim_create_autocmd('User', {
  group = group,
  pattern = 'CulpritChanged',
  callback = redraw,
})

return M
