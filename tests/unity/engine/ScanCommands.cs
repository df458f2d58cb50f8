using System.Linq;
using System.Reflection;
using Avrl.Audio.Core;

/// <summary>The C# half of test_scan.py.</summary>
static class ScanCommands
{
    /// <summary>Each finding in these assembly files, as its place and the name of its kind.</summary>
    [Command]
    public static object Scan(string[] files)
    {
        Check.That(ScriptScan.CanRun);
        var assemblies = files.Select(Assembly.LoadFrom).ToArray();
        var kinds = typeof(UnheardSound).GetFields().ToDictionary(field => field.GetValue(null), field => field.Name);
        return ScriptScan.Calls(assemblies).Concat(ScriptScan.Middleware(assemblies))
            .Select(finding => $"{finding.Place}: {kinds[finding.Sound]}");
    }
}
