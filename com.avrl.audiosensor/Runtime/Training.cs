using Unity.MLAgents;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>The trainer, if one is attached.</summary>
    public static class Training
    {
        /// <summary>Whether a trainer is attached.</summary>
        public static bool IsOn => Academy.IsInitialized && Academy.Instance.IsCommunicatorOn;

        /// <summary>
        /// Logs an error. With a trainer attached it also pauses the Editor or quits the player, whose log nobody
        /// watches, so that no run goes on with the wrong observations.
        /// </summary>
        public static void Fail(string message, Object context)
        {
            Debug.LogError(message, context);
            if (!IsOn)
                return;
            if (Application.isEditor)
                Debug.Break();
            else
                Application.Quit(1);
        }
    }
}
