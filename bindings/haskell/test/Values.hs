{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | The edges of the values that Haskell itself computes with, and how they show.
module Values (tests) where

import Control.Exception (ErrorCall (..), throwIO, try)
import Control.Monad (forM_)
import Foreign.Marshal.Array (peekArray, withArray)
import Foreign.Storable (alignment, sizeOf)
import Harness
import MXLoom
import qualified MXLoom.Custom as Custom
import MXLoom.Expr (eval, val)
import qualified MXLoom.Expr as E
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import MXLoom.Options
import qualified MXLoom.Parameter as Parameter
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol

tests :: [Test]
tests =
  [ ( "a formula shows with the parentheses that Haskell needs, and no others",
      do
        x <- val <$> ND.array [1] Nil
        let plain = [("+", (+), 6), ("-", (-), 6), ("*", (*), 7), ("/", (/), 7), ("**", (**), 8 :: Int)]
            wrapped needed text = if needed then "(" ++ text ++ ")" else text
        forM_ [(a, b) | a <- plain, b <- plain] $ \((sign, outer, level), (other, inner, below)) -> do
          let part = unwords ["x1", other, "x1"]
              onLeft = wrapped (below < level || below == level && sign == "**") part
              onRight = wrapped (below < level || below == level && sign /= "**") part
          show (outer (inner x x) x) `shouldBe` unwords [onLeft, sign, "x1"]
          show (outer x (inner x x)) `shouldBe` unwords ["x1", sign, onRight]
        show (x * (2 + 3) * (2 - 3) * (2 * 3)) `shouldBe` "x1 * 5 * (-1) * 6"
        show (exp (E.clip (-1) 1 x)) `shouldBe` "exp (clip (-1.0) 1.0 x1)"
    ),
    ( "two numbers compare and divide as two arrays do",
      forM_ [E.equal, E.notEqual, E.greater, E.greaterEqual, E.lesser, E.lesserEqual, E.modulo, E.maximum, E.minimum] $ \op ->
        forM_ [(1, 2), (2, 2), (5, 3), (5, 1.5), (3, 0), (0.5, 1)] $ \(a, b) -> do
          [left, right, zero] <- mapM (\number -> val <$> ND.array [number :: Double] Nil) [a, b, 0]
          expected <- NDArray.toList =<< eval (op left right)
          eval (zero + op (realToFrac a) (realToFrac b)) `shouldHold` expected
    ),
    ( "halves can be stored, and have infinities and NaN",
      do
        withArray [Half 1, Half 2] (peekArray 2) `shouldReturn` [Half 1, Half 2]
        (sizeOf (Half 0), alignment (Half 0)) `shouldBe` (2, 2)
        map (isNaN . halfToFloat . Half) [0x7c00, 0x7c01, 0xfe00] `shouldBe` [False, True, True]
    ),
    ( "an empty array and an empty text cross too",
      do
        hostArrayShape (hostArrayFromList @Float [0, 2] []) `shouldBe` [0, 2]
        failsWith @FileError "" (ND.load "")
    ),
    ( "arguments and options show as their source",
      do
        x <- val <$> ND.array [1] Nil
        show (E.sumWith (#axis := -1 .& #keepdims := True .& #exclude :=? Nothing .& Nil) x)
          `shouldBe` "sumWith (#axis := -1 .& #keepdims := True .& Nil) x1"
        show (Just (someOptions oneOptions)) `shouldBe` "Just (someOptions OneOptions)"
        show (someOptions uniformOptions) `shouldBe` "someOptions (UniformOptions {uniformScale = 7.0e-2})"
        show (Just (InitializerLikeString "a")) `shouldBe` "Just (InitializerLikeString \"a\")"
    ),
    ( "an exception's text may hold anything",
      forM_ ["\xD800", "\xDFFF", "\xD7FF\xE000", 'a' : undefined, cycle "a"] $ \text -> do
        weight <- newParameter "weight" (#shape := [1] .& Nil)
        let refuse :: String -> NDArray -> IO ()
            refuse _ _ = throwIO (ErrorCall text)
        Left (ErrorCall back) <- try (Parameter.initialize weight (#init := refuse .& Nil))
        take 1 back `shouldBe` take 1 text
    ),
    ( "a path may have bytes that the locale could not decode",
      withFolder $ \folder -> do
        let path = folder ++ "/\xDCC3\xDC80.params"
        ND.save path =<< ND.ones [1] Nil
        (onlyArray =<< ND.load (folder ++ "/\xC0.params")) `shouldHold` [1]
        failsWith @InvalidValueError "not UTF-8" (ND.load "\xDCFF")
    ),
    ( "a typed custom operator infers from its first input, and may have no gradient",
      do
        first <-
          Custom.register "first" $
            Custom.operator (Custom.Pair "a" "b") (Custom.Single "c") (\(Custom.Pair a _) -> pure (Custom.Single a)) Custom.NoGradient
        a <- Sym.var "a" (#shape := [2, 3] .& #dtype := #float64 .& Nil)
        b <- Sym.var "b" Nil
        Custom.Single node <- Custom.applyNamed "n" first (Custom.Pair a b)
        Symbol.listOutputs node `shouldReturn` ["n_c"]
        InferredShapes inputs outputs _ <- Symbol.inferShape node Nil
        (inputs, outputs) `shouldBe` (Just [[2, 3], [2, 3]], Just [[2, 3]])
    )
  ]
