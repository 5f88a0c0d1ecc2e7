// From what `culprit debug --print` says to each debugger extension's launch configuration.

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  sourceMap: Record<string, string>;
  gdbCommands: string[];
  lldbCommands: string[];
}

export function launchConfiguration(type: string, launch: Launch): Record<string, unknown> {
  const { program, args, cwd, env, sourceMap } = launch;
  if (type === "cppdbg") {
    return {
      program,
      args,
      cwd,
      MIMode: "gdb",
      environment: Object.entries(env).map(([name, value]) => ({ name, value })),
      sourceFileMap: sourceMap,
      postRemoteConnectCommands: launch.gdbCommands.map((text) => ({ text })),
    };
  }
  return {
    program,
    args,
    cwd,
    env,
    sourceMap: type === "lldb" ? sourceMap : Object.entries(sourceMap),
    preRunCommands: launch.lldbCommands,
  };
}
