using System;
using System.Collections;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Avrl.Audio;
using Avrl.Audio.Core;
using UnityEngine;
using UnityEngine.Events;

static class EventScanTests
{
    const BindingFlags k_Hidden = BindingFlags.Instance | BindingFlags.NonPublic;

    [Test]
    public static void ACallThatIsWiredInTheInspectorIsFound()
    {
        var source = (AudioSource)RuntimeHelpers.GetUninitializedObject(typeof(AudioSource));
        var door = new LockedDoor();
        Wire(door.Opened, source, "set_volume");
        Wire(door.Opened, door, "PlayOneShot");
        Check.That(!EventScan.In(door).Any());
        Wire(door.Opened, source, "PlayOneShot");
        Check.That(EventScan.In(door).Single() == UnheardSound.OneShot);
    }

    /// <summary>Fills in what Unity would load from a scene.</summary>
    static void Wire(UnityEventBase wired, UnityEngine.Object target, string method)
    {
        var group = typeof(UnityEventBase).GetField("m_PersistentCalls", k_Hidden).GetValue(wired);
        var calls = (IList)group.GetType().GetField("m_Calls", k_Hidden).GetValue(group);
        var call = Activator.CreateInstance(calls.GetType().GetGenericArguments()[0]);
        call.GetType().GetField("m_Target", k_Hidden).SetValue(call, target);
        call.GetType().GetField("m_MethodName", k_Hidden).SetValue(call, method);
        calls.Add(call);
    }

    class Door : MonoBehaviour
    {
        readonly UnityEvent m_Opened = new();

        public UnityEvent Opened => m_Opened;
    }

    sealed class LockedDoor : Door { }
}
