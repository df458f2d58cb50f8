using System.Collections.Generic;
using UnityEngine;

namespace Avrl.Audio
{
    static class DestroyedKeys<TKey> where TKey : Object
    {
        static readonly List<TKey> s_Found = new List<TKey>();

        /// <summary>Removes the entries whose key Unity has destroyed, without allocating.</summary>
        public static void RemoveFrom<TValue>(Dictionary<TKey, TValue> entries)
        {
            foreach (var key in entries.Keys)
            {
                if (key == null)
                    s_Found.Add(key);
            }
            foreach (var key in s_Found)
                entries.Remove(key);
            s_Found.Clear();
        }
    }
}
