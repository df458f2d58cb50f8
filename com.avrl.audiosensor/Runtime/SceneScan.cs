using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Avrl.Audio
{
    /// <summary>Finds the components on active objects without allocating, which FindObjectsByType cannot.</summary>
    sealed class SceneScan<T> where T : Component
    {
        readonly List<GameObject> m_Roots = new List<GameObject>();
        readonly List<T> m_UnderRoot = new List<T>();
        readonly List<T> m_Found = new List<T>();
        Scene m_Persistent;

        /// <summary>Every one in a scene. This allocates, so it is not for every step.</summary>
        public static IEnumerable<T> EvenInactive() =>
            Resources.FindObjectsOfTypeAll<T>().Where(component => component.gameObject.scene.IsValid());

        /// <summary>The list is reused by the next call.</summary>
        public List<T> Find()
        {
            m_Found.Clear();
            for (var i = 0; i < SceneManager.sceneCount; i++)
                Scan(SceneManager.GetSceneAt(i));
            if (Application.isPlaying)
                Scan(PersistentScene());
            return m_Found;
        }

        void Scan(Scene scene)
        {
            // In Play mode a scene's objects are active a moment before it counts as loaded.
            if (!scene.IsValid() || !(scene.isLoaded || Application.isPlaying))
                return;
            scene.GetRootGameObjects(m_Roots);
            foreach (var root in m_Roots)
            {
                if (!root.activeSelf)
                    continue;
                root.GetComponentsInChildren(false, m_UnderRoot);
                foreach (var component in m_UnderRoot)
                    m_Found.Add(component);
            }
        }

        // SceneManager does not list the DontDestroyOnLoad scene; only an object inside it can name it.
        Scene PersistentScene()
        {
            if (m_Persistent.IsValid())
                return m_Persistent;
            var visitor = new GameObject();
            Object.DontDestroyOnLoad(visitor);
            m_Persistent = visitor.scene;
            Object.Destroy(visitor);
            return m_Persistent;
        }
    }
}
