using UnityEditor;

namespace Avrl.Audio.Editor
{
    /// <summary>Runs the self-test in Play mode, which undoes all that it does to the open scene.</summary>
    static class SelfTestMenu
    {
        const string k_Item = "Tools/avrl/Audio Self-Test";

        [MenuItem(k_Item)]
        static void Run()
        {
            // Entering Play mode reloads the scripts, which forgets every field.
            SessionState.SetBool(k_Item, true);
            EditorApplication.EnterPlaymode();
        }

        [MenuItem(k_Item, true)]
        static bool CanRun() => !EditorApplication.isPlayingOrWillChangePlaymode;

        [InitializeOnLoadMethod]
        static void Subscribe() => EditorApplication.playModeStateChanged += change =>
        {
            if (change == PlayModeStateChange.ExitingEditMode || !SessionState.GetBool(k_Item, false))
                return;
            SessionState.EraseBool(k_Item);
            if (change == PlayModeStateChange.EnteredPlayMode)
                AudioSelfTest.Begin(_ => EditorApplication.ExitPlaymode());
        };
    }
}
