// From what `culprit debug --print` says to each debugger extension's launch configuration.

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  sourceMap: Record<string, string>;
  gdbCommands: string[];
  lldbCommands: string[];
  /** A file to read as standard input. */
  stdin?: string;
}

export function launchConfiguration(type: string, launch: Launch): Record<string, unknown> {
  const { program, args, cwd, env, sourceMap } = launch;
  if (type === "cppdbg") {
    return {
      program,
      args: launch.stdin === undefined ? args : [...args, "<", launch.stdin],
      cwd,
      MIMode: "gdb",
      environment: Object.entries(env).map(([name, value]) => ({ name, value })),
      sourceFileMap: sourceMap,
      setupCommands: launch.gdbCommands.map((text) => ({ text })),
    };
  }
  return {
    program,
    args,
    cwd,
    env,
    stdio: launch.stdin === undefined ? undefined : [launch.stdin, null, null],
    sourceMap: type === "lldb" ? sourceMap : Object.entries(sourceMap),
    preRunCommands: launch.lldbCommands,
  };
}
