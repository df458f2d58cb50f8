using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using Avrl.Audio;
using UnityEngine;

static class SerializationCommands
{
    /// <summary>For each script, the dotted paths of the fields that Unity serializes.</summary>
    [Command]
    public static object SerializedFields(string[] scripts)
    {
        var types = new[] { "Unity.ML-Agents", "Avrl.Audio", "Avrl.FourRooms", "Avrl.Samples.FindTheBeacon" }
            .SelectMany(LoadableTypes).ToArray();
        return scripts.Select(script => Paths(types.Single(type => type.Name == script)));
    }

    /// <summary>Loads a sensor's stored fields as Unity does, by name and type, and says what they then mean.</summary>
    [Command]
    public static object LoadSensor(Dictionary<string, JsonElement> stored)
    {
        var sensor = new AudioSensorComponent();
        foreach (var (name, value) in stored)
        {
            var field = sensor.GetType().GetField(name, BindingFlags.Instance | BindingFlags.NonPublic);
            Check.That(field?.IsDefined(typeof(SerializeField)) == true, $"{name} is no longer serialized");
            field.SetValue(sensor, Parse(value, field.FieldType));
        }
        return new
        {
            Source = sensor.Source.ToString(), Name = sensor.SensorName, sensor.Format.Size, sensor.AudioProbability,
            WallLayers = sensor.WallLayers.value, sensor.WallGain, sensor.WallCutoff,
            IgnoredLayers = sensor.IgnoredLayers.value, IgnoredGroups = sensor.IgnoredGroups.Count,
            MixerVolumes = sensor.MixerVolumes.Count,
        };
    }

    static object Parse(JsonElement value, Type type)
    {
        if (type == typeof(LayerMask))
            return (LayerMask)int.Parse(value.GetProperty("m_Bits").GetString());
        if (type == typeof(Transform) && value.GetProperty("fileID").GetString() == "0")
            return null;
        var text = value.GetString();
        return type.IsEnum ? Enum.ToObject(type, int.Parse(text)) : Convert.ChangeType(text, type);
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
