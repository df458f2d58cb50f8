using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Avrl.Audio.Core;
using UnityEngine;
using UnityEngine.Events;

namespace Avrl.Audio
{
    /// <summary>Finds the calls to an AudioSource that are wired to a script's UnityEvents.</summary>
    static class EventScan
    {
        static readonly Dictionary<Type, FieldInfo[]> s_Events = new Dictionary<Type, FieldInfo[]>();

        public static IEnumerable<UnheardSound> In(MonoBehaviour script)
        {
            var type = script.GetType();
            if (!s_Events.TryGetValue(type, out var fields))
                s_Events[type] = fields = EventFields(type).ToArray();
            return fields.Select(field => field.GetValue(script)).OfType<UnityEventBase>()
                .SelectMany(wired => Enumerable.Range(0, wired.GetPersistentEventCount())
                    .Where(call => wired.GetPersistentTarget(call) is AudioSource)
                    .Select(call => UnheardSound.OfAudioSourceMethod(wired.GetPersistentMethodName(call))))
                .Where(sound => sound != null);
        }

        // Unity's own components are passed over, since no agent clicks a button.
        static IEnumerable<FieldInfo> EventFields(Type type)
        {
            const BindingFlags declared =
                BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
            return ScriptScan.IsPartOfTheGame(type.Assembly)
                ? type.GetFields(declared).Where(field => typeof(UnityEventBase).IsAssignableFrom(field.FieldType))
                    .Concat(EventFields(type.BaseType))
                : Enumerable.Empty<FieldInfo>();
        }
    }
}
