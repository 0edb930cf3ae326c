{-# LANGUAGE CPP #-}
{-# LANGUAGE ScopedTypeVariables #-}

-- | Where the C library may be.
module MXLoom.Internal.Search (Candidate (..), candidates) where

import Control.Exception (IOException, bracket, handle)
import Control.Monad (filterM)
import Data.List (isPrefixOf, sort)
import System.Environment (lookupEnv)
import System.Posix.Directory (closeDirStream, openDirStream, readDirStream)
import System.Posix.Files (fileExist)
#ifdef OWN_RUNTIME
import Paths_mxloom (getDataFileName)
#endif

-- | A path to load, and where it comes from.
data Candidate = Candidate FilePath String

-- | The library's path when this package was built, or its path among the package's data files.
packagedLibrary :: FilePath
packagedLibrary = ""

packaged :: IO [Candidate]
#ifdef OWN_RUNTIME
packaged = (\path -> [Candidate path "which Cabal installed"]) <$> getDataFileName packagedLibrary
#else
packaged = pure [Candidate packagedLibrary "where it was packaged" | not (null packagedLibrary)]
#endif

fileName :: FilePath
fileName = "libmxloom.so"

-- | In the order in which to try them.
candidates :: IO [Candidate]
candidates = do
  chosen <- lookupEnv "MXLOOM_LIBRARY"
  case chosen of
    Just given@(_ : _) -> pure [Candidate given "which MXLOOM_LIBRARY names"]
    _ -> do
      installed <- fmap concat . mapM besidePrograms . maybe [] folders =<< lookupEnv "PATH"
      own <- packaged
      pure $
        own
          ++ [Candidate path "of a Python on PATH" | path <- installed]
          ++ [Candidate fileName "on the system's library path, as MXLOOM_LIBRARY is not set"]
  where
    folders = filter ("/" `isPrefixOf`) . lines . map (\c -> if c == ':' then '\n' else c)

-- | The libraries of the Python environment whose programs are in this folder.
besidePrograms :: FilePath -> IO [FilePath]
besidePrograms folder = handle (\(_ :: IOException) -> pure []) $ do
  names <- bracket (openDirStream lib) closeDirStream entries
  filterM
    fileExist
    [ concat [lib, python, packages, "mxloom_native/", fileName]
      | python <- sort (filter ("python3" `isPrefixOf`) names),
        packages <- ["/site-packages/", "/dist-packages/"]
    ]
  where
    lib = folder ++ "/../lib/"
    entries stream = do
      name <- readDirStream stream
      if null name then pure [] else (name :) <$> entries stream
