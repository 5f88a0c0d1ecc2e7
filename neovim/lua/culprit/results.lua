-- The latest that the server has said about each project. See docs/protocol.md for the types.

--- @class culprit.Target
--- @field uri? string
--- @field testedLine? integer
--- @field tests? string[]
--- @field fix? string

--- @class culprit.Fix
--- @field id string
--- @field summary string
--- @field standing string

--- @class culprit.Suspect
--- @field rank integer
--- @field percentage string
--- @field heat 'high'|'medium'|'low'
--- @field location lsp.Location
--- @field testedLine integer
--- @field function string
--- @field source string
--- @field reason string
--- @field values string
--- @field remark string
--- @field chain lsp.DiagnosticRelatedInformation[]
--- @field fixes culprit.Fix[]

--- @class culprit.Status
--- @field state 'unknown'|'running'|'experimenting'|'passing'|'failing'|'error'
--- @field message string
--- @field failing integer

--- @class culprit.Project
--- @field suspects? { suspects: culprit.Suspect[], notes: string[] }
--- @field status? culprit.Status

local M = {}

--- By the URI of the project's root.
--- @type table<string, culprit.Project>
M.projects = {}

local function announce()
  vim.api.nvim_exec_autocmds('User', { pattern = 'CulpritChanged', modeline = false })
end

--- @param kind 'suspects'|'status'
--- @param params { root: string }
function M.receive(kind, params)
  M.projects[params.root] = M.projects[params.root] or {}
  M.projects[params.root][kind] = params
  announce()
end

function M.clear()
  M.projects = {}
  announce()
end

--- @return culprit.Suspect[] # Each project's, best first.
function M.suspects()
  local all = {}
  for _, project in vim.spairs(M.projects) do
    vim.list_extend(all, project.suspects and project.suspects.suspects or {})
  end
  return all
end

--- @return boolean # Whether a run has a ranking, and is trying changes to improve it.
function M.is_experimenting()
  return vim.iter(M.projects):any(function(_, project)
    return project.status ~= nil and project.status.state == 'experimenting'
  end)
end

--- @param location lsp.Location
--- @param buffer integer
--- @return boolean
function M.is_in(location, buffer)
  return vim.uri_to_fname(location.uri) == vim.api.nvim_buf_get_name(buffer)
end

--- @return integer? # An index into suspects().
function M.index_at_cursor()
  for index, suspect in ipairs(M.suspects()) do
    local location = suspect.location
    if M.is_in(location, 0) and location.range.start.line + 1 == vim.fn.line('.') then
      return index
    end
  end
end

--- The suspect that a lens names, or else the one at the cursor, or else the best.
--- @param target? culprit.Target
--- @return culprit.Suspect?
function M.choose(target)
  if not target then
    return M.suspects()[M.index_at_cursor() or 1]
  end
  return vim.iter(M.suspects()):find(function(suspect)
    return suspect.location.uri == target.uri and suspect.testedLine == target.testedLine
  end)
end

return M
