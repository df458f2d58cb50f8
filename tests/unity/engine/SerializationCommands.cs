using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;

static class SerializationCommands
{
    /// <summary>For each script, the dotted paths of the fields that Unity serializes.</summary>
    [Command]
    public static object SerializedFields(string[] scripts)
    {
        var types = new[] { "Unity.ML-Agents", "Avrl.Audio", "Avrl.FourRooms" }.SelectMany(LoadableTypes).ToArray();
        return scripts.Select(script => Paths(types.Single(type => type.Name == script)));
    }

    // Some of ML-Agents' types need gRPC, which a folder of Unity's assemblies need not have.
    static IEnumerable<Type> LoadableTypes(string assembly)
    {
        try
        {
            return Assembly.Load(assembly).GetTypes();
        }
        catch (ReflectionTypeLoadException partial)
        {
            return partial.Types.Where(type => type != null);
        }
    }

    static IEnumerable<string> Paths(Type type)
    {
        const BindingFlags declared =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
        for (; type != null && type != typeof(MonoBehaviour); type = type.BaseType)
        {
            foreach (var field in type.GetFields(declared)
                .Where(field => field.IsPublic || field.IsDefined(typeof(SerializeField))))
            {
                yield return field.Name;
                if (field.FieldType.IsEnum || !field.FieldType.IsDefined(typeof(SerializableAttribute)) ||
                    field.FieldType.Namespace == "System")
                    continue;
                foreach (var inner in Paths(field.FieldType))
                    yield return $"{field.Name}.{inner}";
            }
        }
    }
}
