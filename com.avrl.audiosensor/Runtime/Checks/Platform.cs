using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>What the sensors must know of the Editor or player that they run in.</summary>
    static class Platform
    {
        public static bool IsDedicatedServer => Application.platform
            is RuntimePlatform.LinuxServer or RuntimePlatform.WindowsServer or RuntimePlatform.OSXServer;

#if UNITY_EDITOR
        public static bool EditorIsMuted => UnityEditor.EditorUtility.audioMasterMute;
#else
        public static bool EditorIsMuted => false;
#endif

#if ENABLE_IL2CPP && !UNITY_EDITOR
        public static bool ScriptsCanBeRead => false;
#else
        public static bool ScriptsCanBeRead => Core.ScriptScan.CanRun;
#endif
    }
}
