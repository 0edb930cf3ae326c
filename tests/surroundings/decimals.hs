{-# LANGUAGE CApiFFI #-}
{-# LANGUAGE OverloadedLabels #-}

-- Adopts the user's locale, then sends numbers through a graph that is saved as the argument.
import Foreign.C
import MXLoom
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol
import System.Environment (getArgs)

foreign import capi "locale.h value LC_ALL" everyCategory :: CInt
foreign import capi "locale.h setlocale" setLocale :: CInt -> CString -> IO CString
foreign import capi "stdio.h printf" printInLocale :: CString -> Double -> IO CInt

main :: IO ()
main = do
  _ <- withCString "" (setLocale everyCategory)
  [file] <- getArgs
  shifted <- Sym.var "x" Nil .- (127.5 :: Double)
  graph <- Sym.leakyRelu (#data := shifted .& #slope := 0.75 .& Nil)
  Symbol.save graph file
  loaded <- Sym.load file
  x <- ND.array [0.5] Nil
  [y] <- Symbol.eval loaded (#inputs := [("x", x)] .& Nil)
  value <- NDArray.toScalar y
  _ <- withCString "%g\n" (`printInLocale` value)
  pure ()
