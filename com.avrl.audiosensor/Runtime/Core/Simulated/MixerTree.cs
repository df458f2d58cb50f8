using System;
using System.Collections.Generic;
using System.Linq;

namespace Avrl.Audio.Core
{
    /// <summary>Recovers a mixer's tree from all that the engine offers: a search in the groups' paths.</summary>
    public static class MixerTree
    {
        /// <summary>The groups from the master down to <paramref name="group"/>.</summary>
        /// <param name="group">Where the sound enters.</param>
        /// <param name="nameOf">A group's name.</param>
        /// <param name="find">The groups whose path, such as Master/Music/Drums, contains a text.</param>
        public static List<T> PathTo<T>(T group, Func<T, string> nameOf, Func<string, T[]> find) where T : class
        {
            var (groups, path) = (new List<T>(), "");
            var candidates = find("").Except(find("/"));
            while (candidates.FirstOrDefault(each => find($"{path}{nameOf(each)}/").Contains(group)) is T parent)
            {
                groups.Add(parent);
                path += nameOf(parent) + "/";
                candidates = find(path).Where(each => find(path + nameOf(each)).Contains(each));
            }
            groups.Add(group);
            return groups;
        }
    }
}
