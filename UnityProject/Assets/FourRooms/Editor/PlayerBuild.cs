using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Avrl.FourRooms.Editor
{
    /// <summary>Builds a player into Builds/, from the menu or with -batchmode -quit -executeMethod.</summary>
    public static class PlayerBuild
    {
        [MenuItem("avrl/Build Fast Player")]
        public static void Fast() => Build("Fast");

        [MenuItem("avrl/Build Paper Player")]
        public static void Paper() => Build("Paper");

        static void Build(string scene)
        {
            var target = EditorUserBuildSettings.activeBuildTarget;
            var path = $"Builds/{scene}/FourRooms{Extension(target)}";
            // The trainer starts a player without focus, and many of them with --num-envs.
            PlayerSettings.runInBackground = true;
            PlayerSettings.fullScreenMode = FullScreenMode.Windowed;
            var scenes = new[] { $"Assets/FourRooms/Scenes/{scene}.unity" };
            var summary = BuildPipeline.BuildPlayer(scenes, path, target, BuildOptions.None).summary;
            // In batch mode, an exception is what makes Unity exit with an error code.
            if (summary.result != BuildResult.Succeeded)
                throw new BuildFailedException($"Could not build {path}. The errors are earlier in the log.");
            Debug.Log($"Built {summary.outputPath}");
        }

        static string Extension(BuildTarget target) => target switch
        {
            BuildTarget.StandaloneLinux64 => ".x86_64",
            BuildTarget.StandaloneOSX => ".app",
            BuildTarget.StandaloneWindows64 => ".exe",
            _ => throw new BuildFailedException(
                $"ML-Agents cannot train a {target} player. Switch the platform to 64-bit Windows, macOS or Linux."),
        };
    }
}
