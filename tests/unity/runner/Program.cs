using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;
using System.Text.Json;

/// <summary>A method that pytest reports as one test.</summary>
sealed class TestAttribute : Attribute { }

/// <summary>A method that pytest calls by name, with its argument on stdin and its result on stdout, as JSON.</summary>
sealed class CommandAttribute : Attribute { }

static class Program
{
    static void Main(string[] args)
    {
        AssemblyLoadContext.Default.Resolving += LoadFromUnity;
        var options =
            new JsonSerializerOptions { IncludeFields = true, PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };
        var command = MethodsWith<CommandAttribute>().Single(method => method.Name == args[0]);
        var input = Console.In.ReadToEnd();
        var arguments =
            command.GetParameters().Select(p => JsonSerializer.Deserialize(input, p.ParameterType, options));
        Console.Write(JsonSerializer.Serialize(command.Invoke(null, arguments.ToArray()), options));
    }

    /// <summary>Each test's failure, or null.</summary>
    [Command]
    public static Dictionary<string, string> RunTests() =>
        MethodsWith<TestAttribute>().ToDictionary(test => $"{test.DeclaringType.Name}.{test.Name}", test =>
        {
            try
            {
                test.Invoke(null, null);
                return null;
            }
            catch (TargetInvocationException failure)
            {
                return failure.InnerException.ToString();
            }
        });

    static IEnumerable<MethodInfo> MethodsWith<T>() where T : Attribute =>
        typeof(Program).Assembly.GetTypes().SelectMany(type => type.GetMethods())
            .Where(method => method.IsDefined(typeof(T)));

    static Assembly LoadFromUnity(AssemblyLoadContext context, AssemblyName name)
    {
        var folder = Environment.GetEnvironmentVariable("UNITY_MANAGED_DIR") ?? "";
        var path = Path.GetFullPath(Path.Combine(folder, name.Name + ".dll"));
        return File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
    }
}
