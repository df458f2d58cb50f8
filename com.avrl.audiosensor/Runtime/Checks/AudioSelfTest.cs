using System;
using System.Collections;
using System.Linq;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Runs the <see cref="SelfTest"/> in place of the game, logs its table, and ends the game.</summary>
    [AddComponentMenu(""), DefaultExecutionOrder(30000)]
    sealed class AudioSelfTest : MonoBehaviour
    {
        const string k_Flag = "--audio-self-test";

        SelfTest m_Test;
        IEnumerator m_Frames;
        Action<bool> m_End;

        /// <param name="end">Ends the game, and is told whether the test passed.</param>
        public static void Begin(Action<bool> end)
        {
            foreach (var part in new SceneScan<Transform>().Find().FindAll(part => part.parent == null))
                part.gameObject.SetActive(false);
            (Application.runInBackground, Time.timeScale, Time.captureDeltaTime) = (true, 1, 0);
            (AudioListener.volume, AudioListener.pause) = (1, false);
            var test = new GameObject("Audio self-test", typeof(AudioListener)).AddComponent<AudioSelfTest>();
            DontDestroyOnLoad(test.gameObject);
            test.m_Test = new SelfTest(new ListenerOutput(), new Probe(test.transform), new EngineClock());
            (test.m_Frames, test.m_End) = (test.m_Test.Run(), end);
        }

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        static void BeginIfFlagged()
        {
            if (!Application.isEditor && Environment.GetCommandLineArgs().Contains(k_Flag))
                Begin(passed => Application.Quit(passed ? 0 : 1));
        }

        static string Machine()
        {
            var audio = AudioSettings.GetConfiguration();
            return $"Unity {Application.unityVersion}, {Application.platform}, {SystemInfo.operatingSystem}" +
                (Application.isBatchMode ? ", batch mode" : "") + (Platform.EditorIsMuted ? ", Mute Audio is on" : "") +
                $"; {audio.sampleRate} Hz, {audio.speakerMode}, blocks of {audio.dspBufferSize}";
        }

        void LateUpdate()
        {
            if (m_Frames.MoveNext())
                return;
            enabled = false;
            var text = $"Audio Sensor self-test: {(m_Test.Report.Passed ? "passed" : "FAILED")}\n{Machine()}\n\n" +
                m_Test.Report;
            Debug.Log(text);
            if (Application.isEditor)
                GUIUtility.systemCopyBuffer = text;
            m_End(m_Test.Report.Passed);
        }

        // The user may stop the test while it has the mix offline.
        void OnDisable() => (m_Frames as IDisposable)?.Dispose();
    }
}
